// Readers for Redis's packed encodings, each of which a snapshot holds as one string. They check every bound
// and every redundant length, since RESTORE takes them from clients.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { ensure } from './format';
import { type RdbReader, readInt64 } from './reader';

export const END_MARK = 0xff;
/** A count in a header that stands for "too many to say". */
export const UNKNOWN_COUNT = 0xffff;

/** The elements of one packed string, in order. */
export abstract class Packing {
  protected readonly block: Block;
  protected at: number;
  protected end: number;
  private taken = 0;
  private declaredCount: number | undefined;

  /** Reads the string from `input`. */
  constructor(
    private readonly input: RdbReader,
    private readonly damaged: string,
  ) {
    const { block, start, length } = input.string();
    this.block = block;
    this.at = start;
    this.end = start + length;
  }

  get bytesLeft(): number {
    return this.end - this.at;
  }

  get isDone(): boolean {
    if (this.at < this.end) return false;
    this.check(this.declaredCount === undefined || this.declaredCount === this.taken);
    return true;
  }

  string(): Slice {
    const element = this.next();
    return element instanceof Slice ? element : this.input.digits(element);
  }

  integer(): Int64 {
    const element = this.next();
    const value = element instanceof Slice ? parseInt64(element) : element;
    this.check(value !== undefined);
    return value;
  }

  protected abstract decode(): Slice | Int64;

  protected check(condition: boolean): asserts condition {
    ensure(condition, this.damaged);
  }

  protected expectCount(count: number, unknownFrom: number): void {
    if (count < unknownFrom) this.declaredCount = count;
  }

  protected dropEndMark(): void {
    this.check(this.end > this.at && this.block.getUint8(--this.end) === END_MARK);
  }

  protected skip(length: number): number {
    this.check(length <= this.end - this.at);
    this.at += length;
    return this.at - length;
  }

  protected byte(): number {
    return this.block.getUint8(this.skip(1));
  }

  protected unsigned(bytes: number): number {
    return this.block.bytes.readUIntLE(this.skip(bytes), bytes);
  }

  protected signed(bytes: number): Int64 {
    const at = this.skip(bytes);
    return bytes === 8 ? readInt64(this.block, at) : this.block.bytes.readIntLE(at, bytes);
  }

  protected bytes(length: number): Slice {
    return new Slice(this.block, this.skip(length), length);
  }

  private next(): Slice | Int64 {
    this.taken++;
    return this.decode();
  }
}

/** The first byte of a listpack's element, or the lowest of a range whose other bits are data. */
export enum ListpackTag {
  ShortString = 0x80,
  Int13 = 0xc0,
  MediumString = 0xe0,
  LongString = 0xf0,
  Int16 = 0xf1,
  Int24 = 0xf2,
  Int32 = 0xf3,
  Int64 = 0xf4,
}

/** How many bytes repeat an element's length behind it. From the second on, Redis's bounds are one short of Valkey's. */
export function backLengthBytes(length: number, isForValkey = false): number {
  if (length < 2 ** 7) return 1;
  let bytes = 2;
  while (length >= 2 ** (7 * bytes) - (isForValkey ? 0 : 1)) bytes++;
  return bytes;
}

export class Listpack extends Packing {
  constructor(input: RdbReader) {
    super(input, 'a listpack is damaged');
    this.check(this.end - this.at === this.unsigned(4));
    this.expectCount(this.unsigned(2), UNKNOWN_COUNT);
    this.dropEndMark();
  }

  protected decode(): Slice | Int64 {
    const start = this.at;
    const element = this.decodeBody(this.byte());
    this.readBackLength(this.at - start);
    return element;
  }

  /** At a bound, Valkey leaves out the zero byte that Redis starts with. */
  private readBackLength(length: number): void {
    let repeated = 0;
    for (let left = backLengthBytes(length); left > 0 && repeated !== length; left--) {
      repeated = repeated * 0x80 + (this.byte() & 0x7f);
    }
    this.check(repeated === length);
  }

  private decodeBody(tag: number): Slice | Int64 {
    if (tag < ListpackTag.ShortString) return tag;
    if (tag < ListpackTag.Int13) return this.bytes(tag - ListpackTag.ShortString);
    if (tag < ListpackTag.MediumString) return ((tag << 27) | (this.byte() << 19)) >> 19;
    if (tag < ListpackTag.LongString)
      return this.bytes(((tag - ListpackTag.MediumString) << 8) | this.byte());
    if (tag === ListpackTag.LongString) return this.bytes(this.unsigned(4));
    this.check(tag <= ListpackTag.Int64);
    return this.signed(tag === ListpackTag.Int64 ? 8 : 2 + tag - ListpackTag.Int16);
  }
}

/** In a ziplist or zipmap, a length byte that says that four more hold the length. */
const LONG_LENGTH = 0xfe;
const ZIPLIST_MEDIUM_STRING = 0x40;
const ZIPLIST_LONG_STRING = 0x80;
const ZIPLIST_INTEGER_BYTES: Readonly<Record<number, number>> = { 254: 1, 192: 2, 240: 3, 208: 4, 224: 8 };
const ZIPLIST_ZERO = 0xf1;
const ZIPLIST_TWELVE = 0xfd;

abstract class ZipPacking extends Packing {
  protected zipLength(): number {
    const first = this.byte();
    this.check(first !== END_MARK);
    return first === LONG_LENGTH ? this.unsigned(4) : first;
  }
}

/** The listpack's forerunner, up to Redis 6.2. */
export class Ziplist extends ZipPacking {
  private previousLength = 0;

  constructor(input: RdbReader) {
    super(input, 'a ziplist is damaged');
    this.check(this.end - this.at === this.unsigned(4));
    this.skip(4); // The offset of the last element.
    this.expectCount(this.unsigned(2), UNKNOWN_COUNT);
    this.dropEndMark();
  }

  protected decode(): Slice | Int64 {
    const start = this.at;
    this.check(this.zipLength() === this.previousLength);
    const element = this.decodeBody(this.byte());
    this.previousLength = this.at - start;
    return element;
  }

  private decodeBody(tag: number): Slice | Int64 {
    if (tag < ZIPLIST_MEDIUM_STRING) return this.bytes(tag);
    if (tag < ZIPLIST_LONG_STRING) return this.bytes(((tag - ZIPLIST_MEDIUM_STRING) << 8) | this.byte());
    if (tag === ZIPLIST_LONG_STRING) return this.bytes(this.block.getUint32(this.skip(4)));
    if (tag >= ZIPLIST_ZERO && tag <= ZIPLIST_TWELVE) return tag - ZIPLIST_ZERO;
    this.check(tag in ZIPLIST_INTEGER_BYTES);
    return this.signed(ZIPLIST_INTEGER_BYTES[tag]);
  }
}

/** Small hashes before Redis 2.6. A value may have unused bytes behind it. */
export class Zipmap extends ZipPacking {
  private isAtValue = false;

  constructor(input: RdbReader) {
    super(input, 'a zipmap is damaged');
    this.expectCount(this.byte() * 2, LONG_LENGTH * 2);
    this.dropEndMark();
  }

  protected decode(): Slice {
    const length = this.zipLength();
    const unused = this.isAtValue ? this.byte() : 0;
    const element = this.bytes(length);
    this.skip(unused);
    this.isAtValue = !this.isAtValue;
    return element;
  }
}

export class Intset extends Packing {
  private readonly width: number;

  constructor(input: RdbReader) {
    super(input, 'an intset is damaged');
    this.width = this.unsigned(4);
    this.check(this.width === 2 || this.width === 4 || this.width === 8);
    this.expectCount(this.unsigned(4), Infinity);
  }

  protected decode(): Int64 {
    return this.signed(this.width);
  }
}
