import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { INT64_MAX, type Int64, narrow } from '../../base/numbers/int64';
import type { StringValue } from '../string/string';
import { raiseDense, tallyDense } from './dense';
import { emptyHistogram, estimate } from './estimate';
import { CACHE_AT, DENSE_BYTES, ENCODING_AT, Encoding, HEADER_BYTES, MAGIC, REGISTERS } from './format';
import { observe, rankOf, registerOf } from './hashing';
import { encodeRun, forEachRun, Outcome, raiseSparse } from './sparse';
import { Union } from './union';

const NOT_A_HYPERLOGLOG = new ReplyError('WRONGTYPE Key is not a valid HyperLogLog string value.');
const STALE_AT = CACHE_AT + 7;
const STALE = 0x80;

function hasValidHeader(bytes: Slice): boolean {
  if (bytes.length < HEADER_BYTES) return false;
  if (bytes.block.getInt32(bytes.start) !== MAGIC) return false;
  const encoding = bytes.byteAt(ENCODING_AT);
  return encoding === Encoding.Sparse || (encoding === Encoding.Dense && bytes.length === DENSE_BYTES);
}

/** Only a crafted value counts beyond 64 bits. */
export function toCount(estimated: number): Int64 {
  return estimated < INT64_MAX ? narrow(BigInt(estimated)) : INT64_MAX;
}

/** A string, seen as an estimate of how many distinct elements it has been shown. */
export class HyperLogLog {
  private bytes: Slice;

  /** Throws if the string is something else. */
  constructor(private readonly string: StringValue) {
    this.bytes = string.bytes;
    if (!hasValidHeader(this.bytes)) throw NOT_A_HYPERLOGLOG;
  }

  /** Makes one out of an empty string. */
  static create(string: StringValue): HyperLogLog {
    const codes: number[] = [];
    encodeRun(codes, 0, REGISTERS);
    const { block, start } = string.resize(HEADER_BYTES + codes.length);
    block.setInt32(start, MAGIC);
    block.setUint8(start + ENCODING_AT, Encoding.Sparse);
    block.bytes.set(codes, start + HEADER_BYTES);
    return new HyperLogLog(string);
  }

  get isDense(): boolean {
    return this.bytes.byteAt(ENCODING_AT) === Encoding.Dense;
  }

  /** Undefined if registers have changed since the last `recount`. */
  get cachedCount(): Int64 | undefined {
    const { block, start } = this.bytes;
    if (block.getUint8(start + STALE_AT) & STALE) return undefined;
    const isSmall = block.getInt32(start + CACHE_AT + 4, true) === 0;
    return isSmall
      ? block.getUint32(start + CACHE_AT, true)
      : narrow(block.getBigInt64(start + CACHE_AT, true));
  }

  recount(): Int64 {
    const { bytes } = this;
    const histogram = emptyHistogram();
    if (this.isDense) {
      tallyDense(bytes, histogram);
    } else {
      forEachRun(bytes, (_first, length, value) => {
        histogram[value] += length;
      });
    }
    const count = toCount(estimate(histogram));
    bytes.block.setBigInt64(bytes.start + CACHE_AT, BigInt(count), true);
    return count;
  }

  forgetCount(): void {
    const { block, start } = this.bytes;
    block.setUint8(start + STALE_AT, block.getUint8(start + STALE_AT) | STALE);
  }

  /** Returns whether a register changed. A sparse value that would outgrow `maxSparseBytes` becomes dense. */
  add(element: Slice, maxSparseBytes: number): boolean {
    const observation = observe(element);
    return this.raise(registerOf(observation), rankOf(observation), maxSparseBytes);
  }

  mergeInto(union: Union): void {
    if (this.isDense) union.addDense(this.bytes);
    else union.addSparse(this.bytes);
  }

  /** Takes on the registers of a union that this value has been merged into. */
  adopt(union: Union, maxSparseBytes: number): void {
    if (union.hasDense) this.makeDense();
    else
      for (const register of union.sparseRegisters())
        this.raise(register, union.at(register), maxSparseBytes);
    if (this.isDense) union.copyTo(this.bytes);
    this.forgetCount();
  }

  /** Returns whether it was sparse. */
  makeDense(): boolean {
    if (this.isDense) return false;
    const union = new Union();
    this.mergeInto(union);
    this.bytes = this.string.resize(DENSE_BYTES);
    this.bytes.block.setUint8(this.bytes.start + ENCODING_AT, Encoding.Dense);
    union.copyTo(this.bytes);
    return true;
  }

  /** The sparse runs, in the notation of PFDEBUG DECODE. */
  describeRuns(): string {
    const runs: string[] = [];
    forEachRun(this.bytes, (_first, length, value, codeBytes) => {
      runs.push(value > 0 ? `v:${value},${length}` : `${codeBytes === 1 ? 'z' : 'Z'}:${length}`);
    });
    return runs.join(' ');
  }

  private raise(register: number, rank: number, maxSparseBytes: number): boolean {
    if (!this.isDense) {
      const outcome = raiseSparse(this.string, register, rank, maxSparseBytes);
      if (outcome === Outcome.Unchanged) return false;
      this.bytes = this.string.bytes;
      if (outcome === Outcome.Raised) return true;
      this.makeDense();
    }
    return raiseDense(this.bytes, register, rank);
  }
}
