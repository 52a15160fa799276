import type { Block } from '../../base/block';
import { type Int64, narrow } from '../../base/int64';
import type { Slice } from '../../base/slice';

const UINT64_MAX = 2n ** 64n - 1n;
const LOW_RANGE = 2 ** 32;
/** A 64-bit integer whose high word is below this is a safe number. */
const SAFE_HIGH_RANGE = 2 ** 21;
const SAFE_DIGITS = 15;
const ZERO_DIGIT = 0x30;

export const UINT64_BYTES = 8;
export const ID_BYTES: number = 2 * UINT64_BYTES;

/** Two unsigned 64-bit integers, each a number wherever that is safe. */
export class StreamId {
  static readonly MIN: StreamId = new StreamId(0, 0);
  static readonly MAX: StreamId = new StreamId(UINT64_MAX, UINT64_MAX);

  constructor(
    readonly ms: Int64,
    readonly sequence: Int64,
  ) {}

  static read(block: Block, at: number): StreamId {
    return new StreamId(readUint64(block, at), readUint64(block, at + UINT64_BYTES));
  }

  get isZero(): boolean {
    return this.ms === 0 && this.sequence === 0;
  }

  /** Undefined after the last possible ID. */
  get next(): StreamId | undefined {
    if (!isUint64Max(this.sequence)) return new StreamId(this.ms, step(this.sequence, 1));
    return isUint64Max(this.ms) ? undefined : new StreamId(step(this.ms, 1), 0);
  }

  /** Undefined before 0-0. */
  get previous(): StreamId | undefined {
    if (this.sequence !== 0) return new StreamId(this.ms, step(this.sequence, -1));
    return this.ms === 0 ? undefined : new StreamId(step(this.ms, -1), UINT64_MAX);
  }

  /** Negative, zero or positive. */
  compare(other: StreamId): number {
    return order(this.ms, other.ms) || order(this.sequence, other.sequence);
  }

  /** Compares with an ID that `write` stored. */
  compareAt(block: Block, at: number): number {
    return (
      order(this.ms, readUint64(block, at)) || order(this.sequence, readUint64(block, at + UINT64_BYTES))
    );
  }

  /** Big-endian, as in an RDB file. */
  write(block: Block, at: number): void {
    writeUint64(block, at, this.ms);
    writeUint64(block, at + UINT64_BYTES, this.sequence);
  }

  toString(): string {
    return `${this.ms}-${this.sequence}`;
  }
}

function order(a: Int64, b: Int64): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

function isUint64Max(value: Int64): boolean {
  return typeof value === 'bigint' && value === UINT64_MAX;
}

function step(value: Int64, by: 1 | -1): Int64 {
  if (typeof value === 'number' && value < Number.MAX_SAFE_INTEGER) return value + by;
  return narrow(BigInt(value) + BigInt(by));
}

/** For a stream's counters, which wrap around at 64 bits as Redis's do. */
export function addWrapping(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return narrow(BigInt.asIntN(64, BigInt(a) + BigInt(b)));
}

export function readUint64(block: Block, at: number): Int64 {
  const high = block.getUint32(at);
  return high < SAFE_HIGH_RANGE ? high * LOW_RANGE + block.getUint32(at + 4) : block.getBigUint64(at);
}

export function writeUint64(block: Block, at: number, value: Int64): void {
  if (typeof value === 'bigint') return block.setBigUint64(at, value);
  block.setUint32(at, value / LOW_RANGE);
  block.setUint32(at + 4, value >>> 0);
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
  if (at === to && to > from && to - from <= SAFE_DIGITS) return value;
  const digits = /^[ \t-\r]*\+?(\d+)$/.exec(text.part(from, to - from).toString())?.[1];
  return digits === undefined || BigInt(digits) > UINT64_MAX ? undefined : narrow(BigInt(digits));
}
