import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';
import type { Rows } from '../../store/rows/rows';

const UINT64_MAX = 2n ** 64n - 1n;
const LOW_RANGE = 2 ** 32;
/** A 64-bit integer whose high word fits in this many bits is a safe number. */
const SAFE_HIGH_BITS = 21;
const ALL_BITS = -1;
const SAFE_DIGITS = 15;
const ZERO_DIGIT = 0x30;

export const UINT64_BYTES = 8;
export const ID_BYTES: number = 2 * UINT64_BYTES;

/**
 * Two unsigned 64-bit integers. They are held as four 32-bit words, which V8 keeps inside the object and compares
 * in an instruction each; an `Int64` would be boxed, and one bigint would slow every comparison down.
 */
export class StreamId {
  static readonly MIN: StreamId = new StreamId(0, 0, 0, 0);
  static readonly MAX: StreamId = new StreamId(ALL_BITS, ALL_BITS, ALL_BITS, ALL_BITS);

  private constructor(
    private readonly msHigh: number,
    private readonly msLow: number,
    private readonly sequenceHigh: number,
    private readonly sequenceLow: number,
  ) {}

  static of(ms: Int64, sequence: Int64): StreamId {
    return new StreamId(highWord(ms), lowWord(ms), highWord(sequence), lowWord(sequence));
  }

  static read(block: Block, at: number): StreamId {
    return new StreamId(
      block.getInt32(at),
      block.getInt32(at + 4),
      block.getInt32(at + 8),
      block.getInt32(at + 12),
    );
  }

  get ms(): Int64 {
    return joinWords(this.msHigh, this.msLow);
  }

  get sequence(): Int64 {
    return joinWords(this.sequenceHigh, this.sequenceLow);
  }

  /** Rounded beyond 2^53, which may make two values equal but never swaps them. */
  get roundedMs(): number {
    return (this.msHigh >>> 0) * LOW_RANGE + (this.msLow >>> 0);
  }

  get roundedSequence(): number {
    return (this.sequenceHigh >>> 0) * LOW_RANGE + (this.sequenceLow >>> 0);
  }

  /** Whether the sequence number needs a bigint. */
  get hasWideSequence(): boolean {
    return this.sequenceHigh >>> SAFE_HIGH_BITS !== 0;
  }

  get isZero(): boolean {
    return (this.msHigh | this.msLow | this.sequenceHigh | this.sequenceLow) === 0;
  }

  /** The highest ID with the same milliseconds. */
  get lastOfMs(): StreamId {
    return new StreamId(this.msHigh, this.msLow, ALL_BITS, ALL_BITS);
  }

  /** Undefined after the last possible ID. */
  get next(): StreamId | undefined {
    const { msHigh, msLow, sequenceHigh, sequenceLow } = this;
    if (sequenceLow !== ALL_BITS) return new StreamId(msHigh, msLow, sequenceHigh, (sequenceLow + 1) | 0);
    if (sequenceHigh !== ALL_BITS) return new StreamId(msHigh, msLow, (sequenceHigh + 1) | 0, 0);
    return (msHigh & msLow) === ALL_BITS ? undefined : this.later(1, 0);
  }

  /** Undefined before 0-0. */
  get previous(): StreamId | undefined {
    const { msHigh, msLow, sequenceHigh, sequenceLow } = this;
    if (sequenceLow !== 0) return new StreamId(msHigh, msLow, sequenceHigh, (sequenceLow - 1) | 0);
    if (sequenceHigh !== 0) return new StreamId(msHigh, msLow, (sequenceHigh - 1) | 0, ALL_BITS);
    if (msLow !== 0) return new StreamId(msHigh, (msLow - 1) | 0, ALL_BITS, ALL_BITS);
    return msHigh === 0 ? undefined : new StreamId((msHigh - 1) | 0, ALL_BITS, ALL_BITS, ALL_BITS);
  }

  /** Negative if the other is later. Exact within 2^53, however large the two IDs are. */
  msSince(other: StreamId): number {
    return (
      ((this.msHigh >>> 0) - (other.msHigh >>> 0)) * LOW_RANGE + ((this.msLow >>> 0) - (other.msLow >>> 0))
    );
  }

  /** The ID with this sequence number, fewer than 2^52 milliseconds on. */
  later(ms: number, sequence: number): StreamId {
    const low = (this.msLow >>> 0) + ms;
    const high = this.msHigh + ((low / LOW_RANGE) | 0);
    return new StreamId(high | 0, low | 0, (sequence / LOW_RANGE) | 0, sequence | 0);
  }

  /** Negative, zero or positive. */
  compare(other: StreamId): number {
    return (
      order(this.msHigh, other.msHigh) ||
      order(this.msLow, other.msLow) ||
      order(this.sequenceHigh, other.sequenceHigh) ||
      order(this.sequenceLow, other.sequenceLow)
    );
  }

  /** Compares with an ID that `write` stored. */
  compareAt(block: Block, at: number): number {
    let word = block.getInt32(at);
    if (word !== this.msHigh) return order(this.msHigh, word);
    word = block.getInt32(at + 4);
    if (word !== this.msLow) return order(this.msLow, word);
    return (
      order(this.sequenceHigh, block.getInt32(at + 8)) || order(this.sequenceLow, block.getInt32(at + 12))
    );
  }

  /** Big-endian, as in an RDB file. */
  write(block: Block, at: number): void {
    block.setInt32(at, this.msHigh);
    block.setInt32(at + 4, this.msLow);
    block.setInt32(at + 8, this.sequenceHigh);
    block.setInt32(at + 12, this.sequenceLow);
  }

  toString(): string {
    return `${this.ms}-${this.sequence}`;
  }
}

function highWord(value: Int64): number {
  return (typeof value === 'number' ? value / LOW_RANGE : Number(value >> 32n)) | 0;
}

function lowWord(value: Int64): number {
  return (typeof value === 'number' ? value : Number(BigInt.asUintN(32, value))) | 0;
}

function joinWords(high: number, low: number): Int64 {
  if (high >>> SAFE_HIGH_BITS === 0) return high * LOW_RANGE + (low >>> 0);
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** Of two words, taken as unsigned. */
function order(a: number, b: number): number {
  return a === b ? 0 : a >>> 0 < b >>> 0 ? -1 : 1;
}

/** How many of the rows, which start with IDs in rising order, have a lower one. Most searches end at an end. */
export function countBelow(rows: Rows, id: StreamId): number {
  const { block, length } = rows;
  if (length === 0 || id.compareAt(block, rows.at(length - 1)) > 0) return length;
  if (id.compareAt(block, rows.at(0)) <= 0) return 0;
  let low = 1;
  let high = length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (id.compareAt(block, rows.at(middle)) > 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Wraps around at 64 bits, as the differences between IDs do in Redis's nodes. */
export function addWrapping(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return narrow(BigInt.asIntN(64, BigInt(a) + BigInt(b)));
}

export function readUint64(block: Block, at: number): Int64 {
  return joinWords(block.getInt32(at), block.getInt32(at + 4));
}

export function writeUint64(block: Block, at: number, value: Int64): void {
  block.setInt32(at, highWord(value));
  block.setInt32(at + 4, lowWord(value));
}

/** One half of an ID. As in Redis, leading zeros, leading space and a plus sign are allowed. */
export function parseUint64(text: Slice, from: number, to: number): Int64 | undefined {
  const { block, start } = text;
  let value = 0;
  let at = from;
  for (; at < to; at++) {
    const digit = block.getUint8(start + at) - ZERO_DIGIT;
    if (digit < 0 || digit > 9) break;
    value = value * 10 + digit;
  }
  const isPlain = at === to && to > from && to - from <= SAFE_DIGITS;
  return isPlain ? value : parseUnusual(text.part(from, to - from).toString());
}

function parseUnusual(text: string): Int64 | undefined {
  const digits = /^[ \t-\r]*\+?(\d+)$/.exec(text)?.[1];
  return digits === undefined || BigInt(digits) > UINT64_MAX ? undefined : narrow(BigInt(digits));
}
