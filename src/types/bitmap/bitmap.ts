import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import type { KeyEvent } from '../../store/events';
import { countBits, findBit, flipBit, getBit } from './bits';
import { BitmapEvent } from './events';
import type { Field } from './field';

/** What the commands need of a string or of a compressed bitmap. Only `get` and `read` may go past the end. */
export interface Bitmap {
  readonly byteLength: number;
  /** Of a change to its bits. */
  readonly event: KeyEvent;
  get(offset: number): boolean;
  flip(offset: number): void;
  /** The set bits from `first` through `last`. */
  count(first: number, last: number): number;
  /** The first offset from `first` through `last` with this value, or -1. */
  find(value: boolean, first: number, last: number): number;
  read(field: Field): Int64;
  write(field: Field, value: Int64): void;
}

export class StringBitmap implements Bitmap {
  constructor(readonly bytes: Slice) {}

  get byteLength(): number {
    return this.bytes.length;
  }

  get event(): KeyEvent {
    return BitmapEvent.Setbit;
  }

  get(offset: number): boolean {
    return getBit(this.bytes, offset);
  }

  flip(offset: number): void {
    flipBit(this.bytes, offset);
  }

  count(first: number, last: number): number {
    return countBits(this.bytes, first, last);
  }

  find(value: boolean, first: number, last: number): number {
    return findBit(this.bytes, value, first, last);
  }

  read(field: Field): Int64 {
    return field.read(this.bytes);
  }

  write(field: Field, value: Int64): void {
    field.write(this.bytes, value);
  }
}
