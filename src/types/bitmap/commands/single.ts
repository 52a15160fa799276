import { ReplyError } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { byteOf } from '../bits';
import type { Compressed } from '../compression';
import { parseBitOffset } from './offsets';
import { readBitmap, writeAtLeast } from './opening';

const NOT_A_BIT = new ReplyError('ERR bit is not an integer or out of range');

export const setbit = command({
  syntax: 'SETBIT key offset value',
  summary: 'Sets or clears one bit of a bitmap, and returns what it was.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'RW access update',
  run(client, args, compressed: Compressed) {
    const { db, reply } = client;
    const offset = parseBitOffset(db, args.bytes(2));
    const value = args.integerBetween(3, 0, 1, NOT_A_BIT) === 1;
    const { bitmap, hasGrown } = writeAtLeast(client, args.key(1), byteOf(offset) + 1, compressed);
    const old = bitmap.get(offset);
    if (old !== value) bitmap.flip(offset);
    if (old !== value || hasGrown) db.changed(args.key(1), bitmap.event);
    reply.flag(old);
  },
});

export const getbit = command({
  syntax: 'GETBIT key offset',
  summary: 'Returns one bit of a bitmap.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args, compressed: Compressed) {
    const offset = parseBitOffset(db, args.bytes(2));
    reply.flag(readBitmap(db, args.key(1), compressed)?.get(offset) ?? false);
  },
});
