import type { Slice } from '../../../base/bytes/slice';
import { NO_SUCH_KEY, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { type Declared, Flag, subcommand } from '../../../engine/command';
import { NO_EVICT } from '../../../engine/shared/blessing';
import { readCursor, replyWithPage } from '../../../engine/shared/scan';
import { keyEvent } from '../../../store/events';

const DEFAULT_SCAN_COUNT = 1024;

function changing(word: string, summary: string, isBlessed: boolean): Declared {
  const event = keyEvent(isBlessed ? 'bless' : 'unbless', 'g');
  return subcommand({
    syntax: `BLESS ${word} key ${NO_EVICT}`,
    summary,
    // Clearing is how a full server gets keys to evict again.
    flags: Flag.Write | Flag.Fast | (isBlessed ? Flag.DenyOom : 0),
    categories: ['dangerous'],
    // Redis declares no use, which would let a user who may only read the key have it evicted.
    keys: 'RW update',
    run({ db, reply }, args) {
      if (!args.is(3, NO_EVICT)) throw SYNTAX_ERROR;
      const entry = db.writeAny(args.key(2));
      if (!entry) throw NO_SUCH_KEY;
      if (db.table.isBlessed(entry) === isBlessed) return reply.integer(0);
      db.table.setBlessed(entry, isBlessed);
      db.changed(args.key(2), event);
      reply.integer(1);
    },
  });
}

export const blessSet = changing('SET', 'Protects a key from eviction, for as long as it exists.', true);
export const blessClear = changing('CLEAR', 'Lets a key be evicted again.', false);

export const blessGet = subcommand({
  syntax: 'BLESS GET key',
  summary: "Lists a key's protections.",
  flags: Flag.Fast,
  keys: 'RO',
  run({ db, reply }, args) {
    const entry = db.inspect(args.key(2));
    if (!entry) throw NO_SUCH_KEY;
    reply.texts(db.table.isBlessed(entry) ? [NO_EVICT] : []);
  },
});

export const blessScan = subcommand({
  syntax: `BLESS SCAN cursor ${NO_EVICT} [COUNT count]`,
  summary: 'Returns the next few protected keys of a walk over them.',
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run({ db, reply }, args) {
    const cursor = readCursor(args, 2);
    if (!args.is(3, NO_EVICT)) throw SYNTAX_ERROR;
    if (args.count !== 4 && !(args.count === 6 && args.is(4, 'COUNT'))) throw SYNTAX_ERROR;
    const count = args.count === 6 ? args.integerBetween(5, 1, INT64_MAX) : DEFAULT_SCAN_COUNT;
    const found: Slice[] = [];
    const next = db.table.blessed?.scan(cursor, count, (handle) => {
      const entry = db.table.open(handle);
      if (!db.keyspace.expiry.isGone(db, entry)) found.push(entry.key);
    });
    replyWithPage(reply, next ?? 0, found);
  },
});
