import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { command, Flag } from '../../engine/command';
import { ALL_SHARDS, ON_ALL_SHARDS } from '../../engine/shared/administration';
import { readDatabaseId } from '../../engine/shared/databases';
import type { Args } from '../../resp/args';
import { countKeys } from '../../store/traversal';
import type { Offers } from './host';

const DESTRUCTIVE = ['keyspace', 'dangerous'];
const BAD_FIRST = new ReplyError('ERR invalid first DB index');
const BAD_SECOND = new ReplyError('ERR invalid second DB index');

export const dbsize = command({
  syntax: 'DBSIZE',
  summary: 'Returns the number of keys in the database.',
  flags: Flag.ReadOnly | Flag.Fast,
  categories: ['keyspace'],
  tips: [ALL_SHARDS, 'response_policy:agg_sum'],
  run: ({ db, reply }) => reply.integer(countKeys(db)),
});

/** Either way the keys are gone at once, and their memory is freed in the background. */
function checkFlushMode(args: Args): void {
  if (args.count > 2 || (args.count === 2 && !args.is(1, 'ASYNC') && !args.is(1, 'SYNC'))) throw SYNTAX_ERROR;
}

export const flushdb = command({
  syntax: 'FLUSHDB [ASYNC | SYNC]',
  summary: 'Deletes all keys in the database.',
  flags: Flag.Write,
  categories: DESTRUCTIVE,
  tips: ON_ALL_SHARDS,
  run({ db, reply }, args) {
    checkFlushMode(args);
    db.keyspace.flush(db);
    reply.ok();
  },
});

export const flushall = command({
  syntax: 'FLUSHALL [ASYNC | SYNC]',
  summary: 'Deletes all keys in all databases.',
  flags: Flag.Write,
  databases: 'all',
  categories: DESTRUCTIVE,
  tips: ON_ALL_SHARDS,
  run({ db, reply }, args, { persistence }: Offers) {
    checkFlushMode(args);
    db.keyspace.flushAll();
    persistence.forgetFlushed();
    reply.ok();
  },
});

export const swapdb = command({
  syntax: 'SWAPDB index1 index2',
  summary: 'Exchanges the content of two databases.',
  flags: Flag.Write | Flag.Fast,
  databases: () => [1, 2],
  categories: DESTRUCTIVE,
  run({ db: { keyspace }, reply }, args, { cluster }: Offers) {
    cluster.forbid('SWAPDB');
    const [first, second] = [readDatabaseId(args, 1, BAD_FIRST), readDatabaseId(args, 2, BAD_SECOND)];
    keyspace.swap(keyspace.database(first), keyspace.database(second));
    reply.ok();
  },
});
