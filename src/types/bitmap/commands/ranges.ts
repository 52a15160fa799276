import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { REPLY_TOO_LARGE, type ReplyWriter } from '../../../resp/writer';
import type { Bitmap } from '../bitmap';
import { byteOf } from '../bits';
import type { Compressed } from '../compression';
import { readBitmap } from './opening';

const NOT_A_BIT = new ReplyError('ERR The bit argument must be 1 or 0.');
/** A few bytes can stand for billions of offsets, whose reply would hold up the server and then fill its memory. */
const MAX_LISTED_OFFSETS = 2 ** 26;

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
  summary: 'Counts the set bits of a bitmap, or of a part of it.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args, compressed: Compressed) {
    if (args.count === 3 || args.count > 5) throw SYNTAX_ERROR;
    const start = args.count > 2 ? args.integer(2) : 0;
    const end = args.count > 2 ? args.integer(3) : -1;
    const unit = readUnit(args, 4);
    const bitmap = readBitmap(db, args.key(1), compressed);
    if (!bitmap || (start < 0 && start > end)) return reply.integer(0);
    const [first, last] = resolveBits(start, end, unit, bitmap.byteLength);
    reply.integer(first <= last ? bitmap.count(first, last) : 0);
  },
});

export const bitpos = command({
  syntax: 'BITPOS key bit [start [end [BYTE | BIT]]]',
  summary: 'Finds the first set or clear bit of a bitmap, or of a part of it.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args, compressed: Compressed) {
    const bit = args.integer(2);
    if (bit !== 0 && bit !== 1) throw NOT_A_BIT;
    if (args.count > 6) throw SYNTAX_ERROR;
    const start = args.count > 3 ? args.integer(3) : 0;
    const unit = readUnit(args, 5);
    const hasEnd = args.count > 4;
    const end = hasEnd ? args.integer(4) : -1;
    const bitmap = readBitmap(db, args.key(1), compressed);
    if (!bitmap) return reply.integer(bit === 1 ? -1 : 0);
    const [first, last] = resolveBits(start, end, unit, bitmap.byteLength);
    if (first > last) return reply.integer(-1);
    const found = bitmap.find(bit === 1, first, last);
    // With no end given, the bitmap counts as followed by clear bits.
    reply.integer(found < 0 && bit === 0 && !hasEnd ? last + 1 : found);
  },
});

interface Listing {
  unit: number;
  limit: number;
  value: boolean;
}

function readListing(args: Args): Listing {
  const listing = { unit: 8, limit: Infinity, value: true };
  for (let i = 4; i < args.count; i++) {
    if (args.is(i, 'ZEROS')) listing.value = false;
    else if (args.is(i, 'LIMIT')) listing.limit = args.nonNegative(++i);
    else listing.unit = readUnit(args, i);
  }
  return listing;
}

function listOffsets(
  reply: ReplyWriter,
  bitmap: Bitmap,
  first: number,
  last: number,
  { unit, limit, value }: Listing,
): void {
  if (Math.min(limit, last + 1 - first) > MAX_LISTED_OFFSETS) {
    const ones = bitmap.count(first, last);
    if ((value ? ones : last + 1 - first - ones) > MAX_LISTED_OFFSETS) throw REPLY_TOO_LARGE;
  }
  const opened = reply.open();
  let count = 0;
  for (let from = first, through = last; from <= through; ) {
    const offset = bitmap.find(value, from, through);
    if (offset < 0) break;
    reply.integer(offset);
    from = offset + 1;
    // A page of bytes ends with a whole byte, so that the next can start at the one after it.
    if (++count === limit) through = unit === 1 ? offset : byteOf(offset) * 8 + 7;
  }
  reply.close(opened, 'array', count);
}

export const bitrangeintarray = command({
  syntax: 'BITRANGEINTARRAY key start end [BYTE | BIT] [LIMIT count] [ZEROS]',
  summary: 'Returns the offsets of the set or clear bits in a part of a bitmap.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args, compressed: Compressed) {
    const start = args.integer(2);
    const end = args.integer(3);
    const listing = readListing(args);
    const bitmap = readBitmap(db, args.key(1), compressed);
    if (!bitmap || listing.limit === 0 || (start < 0 && start > end)) return reply.array(0);
    const [first, last] = resolveBits(start, end, listing.unit, bitmap.byteLength);
    listOffsets(reply, bitmap, first, last, listing);
  },
});
