import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';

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
  static readonly MIN: StreamId = new StreamId(0, 0);
  static readonly MAX: StreamId = new StreamId(UINT64_MAX, UINT64_MAX);

  declare private readonly msHigh: number;
  declare private readonly msLow: number;
  declare private readonly sequenceHigh: number;
  declare private readonly sequenceLow: number;

  constructor(ms: Int64, sequence: Int64) {
    this.msHigh = highWord(ms);
    this.msLow = lowWord(ms);
    this.sequenceHigh = highWord(sequence);
    this.sequenceLow = lowWord(sequence);
  }

  static read(block: Block, at: number): StreamId {
    return new StreamId(readUint64(block, at), readUint64(block, at + UINT64_BYTES));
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

  /** Whether either half needs a bigint. */
  get isWide(): boolean {
    return (this.msHigh | this.sequenceHigh) >>> SAFE_HIGH_BITS !== 0;
  }

  get isZero(): boolean {
    return (this.msHigh | this.msLow | this.sequenceHigh | this.sequenceLow) === 0;
  }

  /** Undefined after the last possible ID. */
  get next(): StreamId | undefined {
    if ((this.sequenceHigh & this.sequenceLow) !== ALL_BITS)
      return new StreamId(this.ms, step(this.sequence, 1));
    return (this.msHigh & this.msLow) === ALL_BITS ? undefined : new StreamId(step(this.ms, 1), 0);
  }

  /** Undefined before 0-0. */
  get previous(): StreamId | undefined {
    if (this.sequence !== 0) return new StreamId(this.ms, step(this.sequence, -1));
    return this.isZero ? undefined : new StreamId(step(this.ms, -1), UINT64_MAX);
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
    return (
      order(this.msHigh, block.getInt32(at)) ||
      order(this.msLow, block.getInt32(at + 4)) ||
      order(this.sequenceHigh, block.getInt32(at + 8)) ||
      order(this.sequenceLow, block.getInt32(at + 12))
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
  if (a === b) return 0;
  return a >>> 0 < b >>> 0 ? -1 : 1;
}

function step(value: Int64, by: 1 | -1): Int64 {
  if (typeof value === 'number' && value < Number.MAX_SAFE_INTEGER) return value + by;
  return narrow(BigInt(value) + BigInt(by));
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
  let value = 0;
  let at = from;
  for (; at < to; at++) {
    const digit = text.byteAt(at) - ZERO_DIGIT;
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
