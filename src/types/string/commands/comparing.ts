import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import type { Entry } from '../../../store/entries/entry';
import { STRING } from '../type';
import { COMPARISONS, comparisonAt, digestOf, hasComparison, holds } from './comparison';

const NOT_A_STRING = new ReplyError('ERR Key should be of string type if conditions are specified');
const BAD_CONDITION = new ReplyError('ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');

export const digest = command({
  syntax: 'DIGEST key',
  summary: 'Returns the XXH3 hash of a string, for SET and DELEX to compare with.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const string = db.read(args.key(1), STRING);
    reply.bulkOrNil(string && digestOf(db.keyspace.storage, string.bytes));
  },
});

/** For an entry that was opened for writing. */
function remove({ db, reply, effects }: Client, entry: Entry): void {
  db.remove(entry);
  effects.rewrite(db, 'DEL', entry.key);
  reply.integer(1);
}

export const delex = command({
  syntax: `DELEX key [${COMPARISONS}]`,
  summary: 'Deletes a key, if its string or the digest of that is as stated.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete variable_flags',
  findKeys: (args) => [{ index: 1, use: hasComparison(args, 2) ? 'RW delete' : 'RM delete' }],
  run(client, args) {
    const { db, reply } = client;
    if (args.count !== 2 && args.count !== 4) throw wrongArity('delex');
    const entry = db.writeAny(args.key(1));
    if (!entry) return reply.integer(0);
    if (args.count === 2) return remove(client, entry);
    if (entry.typeCode !== STRING.code) throw NOT_A_STRING;
    const comparison = comparisonAt(args, 2);
    if (!comparison) throw BAD_CONDITION;
    if (holds(comparison, entry, args.bytes(3))) remove(client, entry);
    else reply.integer(0);
  },
});

export const delifeq = command({
  syntax: 'DELIFEQ key value',
  summary: 'Deletes a key if it holds this string. From Valkey.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RM delete',
  run(client, args) {
    const string = client.db.write(args.key(1), STRING);
    if (string?.bytes.equals(args.bytes(2))) remove(client, string.entry);
    else client.reply.integer(0);
  },
});
