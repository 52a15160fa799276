import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { readDatabaseId } from '../../../engine/shared/databases';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { Event } from '../../../store/events';
import type { Context } from '../host';

const SAME_OBJECT = new ReplyError('ERR source and destination objects are the same');
const CANNOT_COPY = new ReplyError('ERR not supported for this module key');

/** Returns whether the value is now under the new name. */
function renameKey(db: Database, args: Args, mayOverwrite: boolean): boolean {
  const [from, to] = [args.key(1), args.key(2)];
  const source = db.writeAny(from);
  if (!source) throw NO_SUCH_KEY;
  if (from.equals(to)) return mayOverwrite;
  const old = db.writeAny(to);
  if (old && !mayOverwrite) return false;
  const [oldType, newType] = [old?.typeCode, source.typeCode];
  if (old) db.displace(old);
  db.adopt(source, to);
  db.changed(from, Event.RenameFrom, 0);
  db.changed(to, Event.RenameTo);
  if (oldType !== undefined) db.overwritten(to, oldType, newType);
  return true;
}

export const rename = command({
  syntax: 'RENAME key newkey',
  summary: 'Gives a key another name, with its deadlines, replacing what was there.',
  flags: Flag.Write | Flag.Quick,
  keys: ['RW access delete', 'OW update'],
  run({ db, reply }, args) {
    renameKey(db, args, true);
    reply.ok();
  },
});

export const renamenx = command({
  syntax: 'RENAMENX key newkey',
  summary: 'Gives a key another name, if that is free.',
  flags: Flag.Write | Flag.Fast,
  keys: ['RW access delete', 'OW insert'],
  run: ({ db, reply }, args) => reply.flag(renameKey(db, args, false)),
});

export const move = command({
  syntax: 'MOVE key db',
  summary: 'Moves a key, with its deadlines, to another database.',
  flags: Flag.Write | Flag.Fast | Flag.CrossDatabase,
  databases: () => [2],
  keys: 'RW access update',
  run({ db, reply }, args, { cluster }: Context) {
    cluster.forbid('MOVE');
    const key = args.key(1);
    const target = db.keyspace.database(readDatabaseId(args, 2));
    if (target === db) throw SAME_OBJECT;
    const source = db.writeAny(key);
    if (!source || target.writeAny(key)) return reply.integer(0);
    target.adopt(source, key);
    db.changed(key, Event.MoveFrom, 0);
    target.changed(key, Event.MoveTo);
    reply.integer(1);
  },
});

export const copy = command({
  syntax: 'COPY source destination [DB destination-db] [REPLACE]',
  summary: 'Copies a key, with its deadlines.',
  flags: Flag.Write | Flag.DenyOom | Flag.CrossDatabase,
  databases: (args) => args.range(3).flatMap((word, i) => (word.is('DB') ? [4 + i] : [])),
  keys: ['RO access', 'OW update'],
  run({ db, reply }, args) {
    let target = db;
    let mayOverwrite = false;
    for (let i = 3; i < args.count; i++) {
      if (args.is(i, 'REPLACE')) mayOverwrite = true;
      else if (args.is(i, 'DB')) target = db.keyspace.database(readDatabaseId(args, ++i));
      else throw SYNTAX_ERROR;
    }
    const [from, to] = [args.key(1), args.key(2)];
    if (target === db && from.equals(to)) throw SAME_OBJECT;
    db.keyspace.expiry.removeDueMembers(db, from);
    const source = db.readAny(from);
    const old = source && target.writeAny(to);
    if (!source || (old && !mayOverwrite)) return reply.integer(0);
    if (db.table.types.of(source).refusesCopy) throw CANNOT_COPY;
    const oldType = old?.typeCode;
    if (old) target.displace(old);
    target.addCopy(source, to);
    target.changed(to, Event.CopyTo);
    if (oldType !== undefined) target.overwritten(to, oldType, source.typeCode);
    reply.integer(1);
  },
});
