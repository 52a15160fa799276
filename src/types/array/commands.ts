// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { lazyCommand } from '../../engine/modules/lazy';

const QUICK_READ = Flag.ReadOnly | Flag.Fast;
const QUICK_WRITE = Flag.Write | Flag.DenyOom | Flag.Fast;

export const arset = lazyCommand({
  syntax: 'ARSET key index value [value ...]',
  summary: 'Sets elements of an array from an index on, and returns how many are new.',
  flags: QUICK_WRITE,
  memberAt: 2,
});

export const armset = lazyCommand({
  syntax: 'ARMSET key index value [index value ...]',
  summary: 'Sets elements of an array, each at its own index, and returns how many are new.',
  flags: QUICK_WRITE,
  memberAt: 2,
});

export const ardel = lazyCommand({
  syntax: 'ARDEL key index [index ...]',
  summary: 'Removes elements of an array, and leaves gaps.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  memberAt: 2,
});

export const ardelrange = lazyCommand({
  syntax: 'ARDELRANGE key start end [start end ...]',
  summary: "Removes the elements in ranges of an array's indexes.",
  flags: Flag.Write,
  keys: 'RW delete',
});

export const arget = lazyCommand({
  syntax: 'ARGET key index',
  summary: 'Returns the element at an index of an array.',
  flags: QUICK_READ,
  memberAt: 2,
});

export const armget = lazyCommand({
  syntax: 'ARMGET key index [index ...]',
  summary: 'Returns the elements at several indexes of an array.',
  flags: QUICK_READ,
  memberAt: 2,
});

export const argetrange = lazyCommand({
  syntax: 'ARGETRANGE key start end',
  summary: 'Returns what is at each index in a range of an array, with nil for a gap.',
  flags: Flag.ReadOnly | Flag.Quick,
  memberAt: 2,
});

export const arscan = lazyCommand({
  syntax: 'ARSCAN key start end [LIMIT limit]',
  summary: 'Returns the elements in a range of an array, with their indexes.',
  flags: Flag.ReadOnly | Flag.Quick,
  memberAt: 2,
});

export const arlen = lazyCommand({
  syntax: 'ARLEN key',
  summary: 'Returns the highest index of an array, plus one.',
  flags: QUICK_READ,
});

export const arcount = lazyCommand({
  syntax: 'ARCOUNT key',
  summary: 'Returns the number of elements in an array.',
  flags: QUICK_READ,
});

export const arinsert = lazyCommand({
  syntax: 'ARINSERT key value [value ...]',
  summary: "Sets elements at an array's insertion cursor, and returns the index of the last.",
  flags: QUICK_WRITE,
});

export const arring = lazyCommand({
  syntax: 'ARRING key size value [value ...]',
  summary: 'Inserts into an array as into a ring of a size, over its oldest elements.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
});

export const arnext = lazyCommand({
  syntax: 'ARNEXT key',
  summary: "Returns an array's insertion cursor.",
  flags: QUICK_READ,
});

export const arseek = lazyCommand({
  syntax: 'ARSEEK key index',
  summary: "Moves an array's insertion cursor.",
  flags: Flag.Write | Flag.Fast,
});

export const arlastitems = lazyCommand({
  syntax: 'ARLASTITEMS key count [REV]',
  summary: "Returns what is at the indexes before an array's insertion cursor.",
  flags: Flag.ReadOnly | Flag.Quick,
});

export const arop = lazyCommand({
  syntax: 'AROP key start end <SUM | MIN | MAX | AND | OR | XOR | MATCH value | USED>',
  summary: 'Aggregates or counts the elements in a range of an array.',
  flags: Flag.ReadOnly,
});

const PREDICATE = 'EXACT string | MATCH string | GLOB pattern | RE pattern';

export const argrep = lazyCommand({
  syntax: `ARGREP key start end <${PREDICATE}> [${PREDICATE} ...] [AND | OR] [LIMIT limit] [WITHVALUES] [NOCASE]`,
  summary: 'Finds the elements in a range of an array that match texts or patterns.',
  flags: Flag.ReadOnly,
});

export const arinfo = lazyCommand({
  syntax: 'ARINFO key [FULL]',
  summary: 'Describes an array, and the slices that Redis would hold it in.',
  flags: Flag.ReadOnly,
});
