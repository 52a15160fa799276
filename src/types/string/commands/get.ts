import { command, Flag } from '../../../engine/command';
import { TIME_OPTIONS } from '../../../engine/shared/deadlines';
import { expireAt, removeDeadline } from '../../../engine/shared/key-lifetime';
import type { Entry } from '../../../store/entries/entry';
import { STRING } from '../type';
import { Option, StringOptions } from './options';

export const get = command({
  syntax: 'GET key',
  summary: 'Returns the string at a key.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const string = db.read(args.key(1), STRING);
    if (string) reply.bulk(string.bytes);
    else reply.nil();
  },
});

export const getdel = command({
  syntax: 'GETDEL key',
  summary: 'Returns the string at a key, and deletes the key.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access delete',
  run({ db, reply, effects }, args) {
    const string = db.read(args.key(1), STRING);
    if (!string) return reply.nil();
    reply.bulk(string.bytes);
    db.delete(args.key(1));
    effects.rewrite(db, 'DEL', args.key(1));
  },
});

export const getex = command({
  syntax: `GETEX key [${TIME_OPTIONS} | PERSIST]`,
  summary: 'Returns the string at a key, and sets or removes its deadline.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access update',
  run(client, args) {
    const { db, reply, effects } = client;
    const key = args.key(1);
    const options = new StringOptions(args, 2, Option.Time | Option.Persist);
    const string = db.read(key, STRING);
    if (!string) return reply.nil();
    const deadline = options.deadline(args, db.keyspace.now);
    reply.bulk(string.bytes);
    if (options.given === 0) return;
    const entry = db.writeAny(key) as Entry;
    if (options.has(Option.Time)) expireAt(client, entry, deadline);
    else if (removeDeadline(client, entry)) effects.rewrite(db, 'PERSIST', key);
  },
});

export const strlen = command({
  syntax: 'STRLEN key',
  summary: 'Returns the length of a string.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run({ db, reply }, args) {
    reply.integer(db.read(args.key(1), STRING)?.bytes.length ?? 0);
  },
});
