import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { STRING } from '../../string/type';
import { countBits, findBit } from '../bits';

const NOT_A_BIT = new ReplyError('ERR The bit argument must be 1 or 0.');

/** Reads an optional last word, as the number of bits in the unit that it names. */
function readUnit(args: Args, index: number): number {
  if (index >= args.count || args.is(index, 'BYTE')) return 8;
  if (args.is(index, 'BIT')) return 1;
  throw SYNTAX_ERROR;
}

/** The first and last bit of a range whose negative bounds count from the end. It is empty if last < first. */
function resolveBits(start: number, end: number, unit: number, byteLength: number): [number, number] {
  const units = (byteLength * 8) / unit;
  const resolve = (index: number): number => Math.max(0, index < 0 ? units + index : index);
  return [resolve(start) * unit, Math.min(resolve(end) + 1, units) * unit - 1];
}

export const bitcount = command({
  syntax: 'BITCOUNT key [start end [BYTE | BIT]]',
  summary: 'Counts the set bits of a string, or of a part of it.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args) {
    if (args.count === 3 || args.count > 5) throw SYNTAX_ERROR;
    const start = args.count > 2 ? args.integer(2) : 0;
    const end = args.count > 2 ? args.integer(3) : -1;
    const unit = readUnit(args, 4);
    const bytes = db.read(args.key(1), STRING)?.bytes;
    if (!bytes || (start < 0 && start > end)) return reply.integer(0);
    const [first, last] = resolveBits(start, end, unit, bytes.length);
    reply.integer(first <= last ? countBits(bytes, first, last) : 0);
  },
});

export const bitpos = command({
  syntax: 'BITPOS key bit [start [end [BYTE | BIT]]]',
  summary: 'Finds the first set or clear bit of a string, or of a part of it.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args) {
    const bit = args.integer(2);
    if (bit !== 0 && bit !== 1) throw NOT_A_BIT;
    if (args.count > 6) throw SYNTAX_ERROR;
    const start = args.count > 3 ? args.integer(3) : 0;
    const unit = readUnit(args, 5);
    const hasEnd = args.count > 4;
    const end = hasEnd ? args.integer(4) : -1;
    const bytes = db.read(args.key(1), STRING)?.bytes;
    if (!bytes) return reply.integer(bit === 1 ? -1 : 0);
    const [first, last] = resolveBits(start, end, unit, bytes.length);
    if (first > last) return reply.integer(-1);
    const found = findBit(bytes, bit === 1, first, last);
    // With no end given, the string counts as followed by clear bits.
    reply.integer(found < 0 && bit === 0 && !hasEnd ? last + 1 : found);
  },
});
