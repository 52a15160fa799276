import { ReplyError } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { STRING } from '../../string/type';
import { byteOf, flipBit, getBit } from '../bits';
import { BitmapEvent } from '../events';
import { writeAtLeast } from './growth';
import { parseBitOffset } from './offsets';

const NOT_A_BIT = new ReplyError('ERR bit is not an integer or out of range');

export const setbit = command({
  syntax: 'SETBIT key offset value',
  summary: 'Sets or clears one bit of a string, and returns what it was.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'RW access update',
  run({ db, reply }, args) {
    const offset = parseBitOffset(db, args.bytes(2));
    const value = args.integerBetween(3, 0, 1, NOT_A_BIT) === 1;
    const { bytes, hasGrown } = writeAtLeast(db, args.key(1), byteOf(offset) + 1);
    const old = getBit(bytes, offset);
    if (old !== value) flipBit(bytes, offset);
    if (old !== value || hasGrown) db.changed(args.key(1), BitmapEvent.Setbit);
    reply.flag(old);
  },
});

export const getbit = command({
  syntax: 'GETBIT key offset',
  summary: 'Returns one bit of a string.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const offset = parseBitOffset(db, args.bytes(2));
    const string = db.read(args.key(1), STRING);
    reply.flag(string !== undefined && getBit(string.bytes, offset));
  },
});
