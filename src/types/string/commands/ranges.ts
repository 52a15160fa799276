import { ReplyError } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { StringEvent } from '../events';
import { checkStringSize } from '../size';
import { STRING } from '../type';
import { putString } from './store';

const NEGATIVE_OFFSET = new ReplyError('ERR offset is out of range');

export const append = command({
  syntax: 'APPEND key value',
  summary: 'Adds bytes to the end of a string.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW insert',
  run({ db, reply }, args) {
    const [key, suffix] = [args.key(1), args.bytes(2)];
    const string = db.write(key, STRING);
    const offset = string?.bytes.length ?? 0;
    checkStringSize(db, offset + suffix.length);
    if (string) string.overwrite(offset, suffix);
    else putString(db, key, undefined, suffix);
    db.changed(key, StringEvent.Append);
    reply.integer(offset + suffix.length);
  },
});

export const setrange = command({
  syntax: 'SETRANGE key offset value',
  summary: 'Overwrites part of a string, padding it with zero bytes if need be.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  run({ db, reply }, args) {
    const [key, offset, patch] = [args.key(1), args.integer(2), args.bytes(3)];
    if (offset < 0) throw NEGATIVE_OFFSET;
    const existing = db.write(key, STRING);
    if (patch.length === 0) return reply.integer(existing?.bytes.length ?? 0);
    checkStringSize(db, offset + patch.length);
    if (existing) {
      existing.overwrite(offset, patch);
      db.changed(key, StringEvent.Setrange);
    } else {
      db.replace(key, STRING, StringEvent.Setrange, (string) => string.overwrite(offset, patch));
    }
    reply.integer(existing?.bytes.length ?? offset + patch.length);
  },
});

export const getrange = command({
  syntax: 'GETRANGE key start end',
  summary: 'Returns part of a string.',
  flags: Flag.ReadOnly | Flag.Quick,
  run({ db, reply }, args) {
    const [start, end] = [args.integer(2), args.integer(3)];
    const bytes = db.read(args.key(1), STRING)?.bytes;
    if (!bytes || (end < 0 && start < 0 && start > end)) return reply.text('');
    const resolve = (index: number): number => Math.max(0, index < 0 ? bytes.length + index : index);
    const length = Math.min(resolve(end) + 1, bytes.length) - resolve(start);
    if (length > 0) reply.bulk(bytes.part(resolve(start), length));
    else reply.text('');
  },
});

export const substr = command({
  ...getrange,
  syntax: 'SUBSTR key start end',
  summary: 'An old name for GETRANGE.',
});
