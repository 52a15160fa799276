// The keys of XREAD and XREADGROUP.

import type { Declaration } from '../../engine/command';
import type { KeyRef } from '../../engine/commands/key-specs';
import type { Args } from '../../resp/args';

const KEY_USE = 'RO access incomplete';
const VALUES_BY_OPTION = [
  ['BLOCK', 1],
  ['CLAIM', 1],
  ['COUNT', 1],
  ['GROUP', 2],
  ['MAXCOUNT', 1],
  ['MAXSIZE', 1],
  ['NOACK', 0],
] as const;

/** Steps over the options, since a group or consumer may itself be named "streams". */
function findKeys(args: Args): KeyRef[] {
  let i = 1;
  while (!args.is(i, 'STREAMS')) {
    const option = VALUES_BY_OPTION.find(([word]) => args.is(i, word));
    if (!option) return [];
    i += 1 + option[1];
  }
  const count = (args.count - i - 1) / 2;
  if (!Number.isInteger(count)) return [];
  return Array.from({ length: count }, (_, n) => ({ index: i + 1 + n, use: KEY_USE }));
}

/** The part of a declaration for keys that follow STREAMS, which is at `from` or later. */
export function keysAfterStreams(from: number): Pick<Declaration, 'moreKeys' | 'findKeys'> {
  return {
    moreKeys: [{ use: KEY_USE, begin: { keyword: 'STREAMS', from }, find: { last: -1, step: 1, limit: 2 } }],
    findKeys,
  };
}
