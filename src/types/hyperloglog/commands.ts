// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { lazyCommand } from '../../engine/modules/lazy';

export const pfadd = lazyCommand({
  syntax: 'PFADD key [element [element ...]]',
  summary: 'Shows elements to a HyperLogLog, and tells whether that changed it.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW insert',
});

export const pfcount = lazyCommand({
  syntax: 'PFCOUNT key [key ...]',
  summary: 'Estimates how many distinct elements the HyperLogLogs have seen between them.',
  flags: Flag.ReadOnly | Flag.MayReplicate | Flag.Quick,
  keys: 'RW access',
});

export const pfmerge = lazyCommand({
  syntax: 'PFMERGE destkey [sourcekey [sourcekey ...]]',
  summary: 'Adds to a HyperLogLog all that others have seen.',
  flags: Flag.Write | Flag.DenyOom,
  keys: ['RW access insert', 'RO access'],
});

export const pfdebug = lazyCommand({
  syntax: 'PFDEBUG <GETREG | DECODE | ENCODING | TODENSE> key',
  summary: "Shows a HyperLogLog's registers or encoding, or makes it dense.",
  flags: Flag.Write | Flag.DenyOom | Flag.Admin,
  keys: 'RW access',
});
