import type { Slice } from '../../../base/bytes/slice';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';

const SUMMED_OVER_SHARDS = ['request_policy:multi_shard', 'response_policy:agg_sum'];

function countKeys(args: Args, test: (key: Slice) => unknown): number {
  let count = 0;
  for (let i = 1; i < args.count; i++) if (test(args.key(i))) count++;
  return count;
}

export const del = command({
  syntax: 'DEL key [key ...]',
  summary: 'Deletes keys. Large values are freed in the background.',
  flags: Flag.Write | Flag.Quick,
  keys: 'RM delete',
  tips: SUMMED_OVER_SHARDS,
  run: ({ db, reply }, args) => reply.integer(countKeys(args, (key) => db.delete(key))),
});

export const unlink = command({
  ...del,
  syntax: 'UNLINK key [key ...]',
  summary: 'Deletes keys, as DEL does.',
  flags: Flag.Write | Flag.Fast,
});

export const exists = command({
  syntax: 'EXISTS key [key ...]',
  summary: 'Counts how many of these keys exist.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  tips: SUMMED_OVER_SHARDS,
  run: ({ db, reply }, args) => reply.integer(countKeys(args, (key) => db.inspect(key))),
});

export const touch = command({
  syntax: 'TOUCH key [key ...]',
  summary: 'Marks keys as just used, and counts those that exist.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  tips: SUMMED_OVER_SHARDS,
  run({ db, reply }, args) {
    const { access } = db.keyspace;
    const wasEnabled = access.enabled;
    access.enabled = true;
    reply.integer(countKeys(args, (key) => db.readAny(key)));
    access.enabled = wasEnabled;
  },
});

export const type = command({
  syntax: 'TYPE key',
  summary: 'Returns the type of the value at a key.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run({ db, reply }, args) {
    const entry = db.inspect(args.key(1));
    reply.simple(entry ? db.table.types.of(entry).name : 'none');
  },
});
