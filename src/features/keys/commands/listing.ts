import type { Slice } from '../../../base/bytes/slice';
import { matchesFilter } from '../../../base/glob';
import { command, Flag, type Handler } from '../../../engine/command';
import { readCursor, readScanOptions, replyWithPage } from '../../../engine/shared/scan';
import type { Entry } from '../../../store/entries/entry';
import { ExpiryHold } from '../../../store/expiry/expiry';
import { forEachKey, randomKey, scanKeys } from '../../../store/traversal';
import type { Context } from '../host';

/** Deleting the due keys that it meets would put keys of any slot into a replicated transaction, which proxies refuse. */
function meetingAnyKeys(run: Handler): Handler<Context> {
  return (client, args, { engine: { config, keyspace } }) => {
    const isNested = client.transaction !== undefined || client.kind === 'script';
    keyspace.expiry.hold(ExpiryHold.Command, isNested && !config.get('lazyexpire-nested-arbitrary-keys'));
    try {
      run(client, args, undefined);
    } finally {
      keyspace.expiry.hold(ExpiryHold.Command, false);
    }
  };
}

export const keys = command({
  syntax: 'KEYS pattern',
  summary: 'Returns all keys that match a glob.',
  flags: Flag.ReadOnly,
  categories: ['keyspace', 'dangerous'],
  tips: ['request_policy:all_shards', 'nondeterministic_output_order'],
  run({ db, reply }, args) {
    const opened = reply.open();
    let count = 0;
    forEachKey(db, ({ key }) => {
      if (!matchesFilter(args.bytes(1), key)) return;
      reply.bulk(key);
      count++;
    });
    reply.close(opened, 'array', count);
  },
});

export const scan = command({
  syntax: 'SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]',
  summary: 'Returns the next few keys of a walk over the database.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run: meetingAnyKeys(({ db, reply }, args) => {
    const cursor = readCursor(args, 1);
    const { pattern, count, type } = readScanOptions(args, 2, 'TYPE');
    const found: Slice[] = [];
    // Removing the due keys that the step comes upon may move others.
    const mustCopy = db.hasDue;
    const take = (entry: Entry): void => {
      if (type === undefined || db.table.types.of(entry).name.toLowerCase() === type)
        found.push(mustCopy ? entry.key.copy() : entry.key);
    };
    replyWithPage(reply, scanKeys(db, cursor, count, take, pattern), found);
  }),
});

export const randomkey = command({
  syntax: 'RANDOMKEY',
  summary: 'Returns a key at random.',
  flags: Flag.ReadOnly,
  tips: ['request_policy:all_shards', 'response_policy:special', 'nondeterministic_output'],
  run: meetingAnyKeys(({ db, reply }) => reply.bulkOrNil(randomKey(db))),
});
