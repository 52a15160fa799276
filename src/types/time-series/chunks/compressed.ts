// The compression of the Gorilla paper, with Redis's widths. The first sample is in the header. Each later one is:
//
//   How much the step between timestamps has changed. A run of 1s, ended by a 0 unless it is the longest, picks the
//   width of the signed number that follows.
//
//   The value's XOR with the one before. 0 stands for none. 1 0 is followed by the bits in the last window. 1 1 is
//   followed by a new window (its leading zeros, then its width less one) and the bits in that.

import { type Block, copyBytes } from '../../../base/bytes/block';
import { narrow } from '../../../base/numbers/int64';
import { trailingZeros } from '../../../base/numbers/words';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import { minus, plus, type Time } from '../time';
import { lowBits, peekBits, WORD_BITS, writeBits } from './bits';
import {
  Chunk,
  type ChunkReader,
  DATA_AT,
  ENCODER_AT,
  FIRST_TIME_AT,
  FIRST_VALUE_AT,
  LAST_TIME_AT,
  LAST_VALUE_AT,
  putValue,
} from './chunk';

const STEP_AT = ENCODER_AT;
const WINDOW_AT = ENCODER_AT + 8;
// What it takes to write the last value again, as a counter does within one millisecond. The position is 0 if unknown.
const PRIOR_WINDOW_AT = ENCODER_AT + 10;
const VALUE_POSITION_AT = ENCODER_AT + 12;
const PRIOR_VALUE_AT = ENCODER_AT + 16;

const GROWTH_STEP_BYTES = 32;
const VALUE_BITS = 64;
const SAMPLES_PER_MARK = 64;

/** By the number of 1s before it. */
const CHANGE_WIDTHS = [0, 5, 8, 11, 15, WORD_BITS, VALUE_BITS];
const LONGEST_RUN = CHANGE_WIDTHS.length - 1;

const SAME_WINDOW = 0b01;
const NEW_WINDOW = 0b11;
const MARK_BITS = 2;
const LEADING_BITS = 5;
const WIDTH_BITS = 6;
const MAX_LEADING = (1 << LEADING_BITS) - 1;

/** A window is the count of the zeros above it and of those below it, a byte each. */
const windowOf = (leading: number, trailing: number): number => (leading << 8) | trailing;
export const leadingOf = (window: number): number => window >> 8;
export const trailingOf = (window: number): number => window & 0xff;
const NO_WINDOW = windowOf(WORD_BITS, WORD_BITS);

/** Turns a double into two words and back. It holds nothing between calls. */
const WORDS = new DataView(new ArrayBuffer(8));

export class CompressedReader implements ChunkReader {
  time: Time = 0;
  step: Time = 0;
  window: number = NO_WINDOW;
  position = 0;
  /** Whether the bits have given a window that cannot be. */
  isDamaged = false;
  private high = 0;
  private low = 0;
  /** The window's width, if it lies in the high word and is narrow enough to come with its mark; otherwise 0. */
  private narrowWidth = 0;
  /** How many samples have been read. */
  index = 0;

  constructor(
    private readonly block: Block,
    private readonly start: number,
    private readonly count: number,
  ) {}

  /** Made only when it is asked for, which it is not on the way to a range's start. */
  get value(): number {
    WORDS.setInt32(0, this.low, true);
    WORDS.setInt32(4, this.high, true);
    return WORDS.getFloat64(0, true);
  }

  next(): boolean {
    if (this.index === this.count) return false;
    if (this.index++ === 0) return this.readFirst();
    let word = this.peek();
    if (word & 1) {
      this.step = plus(this.step, this.readChange());
      word = this.peek();
    } else {
      this.position++;
      word >>= 1;
    }
    this.time = plus(this.time, this.step);
    const { narrowWidth } = this;
    if (!(word & 1)) this.position++;
    else if (narrowWidth > 0 && lowBits(word, MARK_BITS) === SAME_WINDOW) {
      this.high ^= lowBits(word >> MARK_BITS, narrowWidth) << (trailingOf(this.window) - WORD_BITS);
      this.position += MARK_BITS + narrowWidth;
    } else this.readValue(word);
    return true;
  }

  clone(): CompressedReader {
    return Object.assign(new CompressedReader(this.block, this.start, this.count), this);
  }

  /** Gives the value with its very bits, which a NaN may not keep in a variable. */
  copyValueTo(block: Block, at: number): void {
    block.setInt32(at, this.low, true);
    block.setInt32(at + 4, this.high, true);
  }

  private readFirst(): true {
    const { block, start } = this;
    this.time = readInt64(block, start + FIRST_TIME_AT);

    this.low = block.getInt32(start + FIRST_VALUE_AT, true);
    this.high = block.getInt32(start + FIRST_VALUE_AT + 4, true);
    return true;
  }

  private readChange(): Time {
    const ones = trailingZeros(~this.peek() | (1 << LONGEST_RUN));
    this.position += Math.min(ones + 1, LONGEST_RUN);
    const width = CHANGE_WIDTHS[ones];
    if (width <= WORD_BITS) return (this.take(width) << (WORD_BITS - width)) >> (WORD_BITS - width);
    const low = BigInt(this.take(WORD_BITS) >>> 0);
    return narrow((BigInt(this.take(WORD_BITS)) << 32n) | low);
  }

  private readValue(word: number): void {
    this.position += MARK_BITS;
    if (lowBits(word, MARK_BITS) === NEW_WINDOW) this.readWindow();
    const trailing = trailingOf(this.window);
    if (trailing < WORD_BITS) this.low ^= this.take(WORD_BITS - trailing) << trailing;
    const shift = Math.max(0, trailing - WORD_BITS);
    const highWidth = WORD_BITS - leadingOf(this.window) - shift;
    if (highWidth > 0) this.high ^= this.take(highWidth) << shift;
    else this.isDamaged = true;
  }

  private readWindow(): void {
    const word = this.take(LEADING_BITS + WIDTH_BITS);
    const leading = lowBits(word, LEADING_BITS);
    const width = (word >>> LEADING_BITS) + 1;
    const trailing = VALUE_BITS - leading - width;
    this.narrowWidth = trailing >= WORD_BITS && width < WORD_BITS - MARK_BITS ? width : 0;
    this.window = trailing < 0 ? NO_WINDOW : windowOf(leading, trailing);
  }

  private peek(): number {
    return peekBits(this.block, this.start + DATA_AT, this.position);
  }

  private take(count: number): number {
    const word = this.peek();
    this.position += count;
    return lowBits(word, count);
  }
}

export class CompressedChunk extends Chunk {
  // What a draft leaves for `confirm`.
  declare private draftStep: Time;
  declare private draftWindow: number;
  declare private draftValuePosition: number;

  protected get growthStep(): number {
    return GROWTH_STEP_BYTES;
  }

  /** Between the last two timestamps. */
  get step(): Time {
    return readInt64(this.block, this.start + STEP_AT);
  }

  get window(): number {
    return this.count === 0 ? NO_WINDOW : this.block.getUint16(this.start + WINDOW_AT, true);
  }

  read(): CompressedReader {
    return new CompressedReader(this.block, this.start, this.count);
  }

  /** For bits that were copied in: takes the rest of the header from a reader that has been through them. */
  resumeFrom(reader: CompressedReader): void {
    const { block, start } = this;
    putInt64(block, start + LAST_TIME_AT, reader.time);
    reader.copyValueTo(block, start + LAST_VALUE_AT);
    putInt64(block, start + STEP_AT, reader.step);
    block.setUint16(start + WINDOW_AT, reader.window, true);
  }

  override takeStartOf(other: this, before: Time): CompressedReader {
    const reader = other.read();
    let mark = reader.clone();
    while (reader.next() && reader.time < before)
      if (reader.index % SAMPLES_PER_MARK === 0) mark = reader.clone();
    if (mark.index === 0) return mark;
    const { block, start } = this;
    this.count = mark.index;
    this.bits = mark.position;
    copyBytes(
      other.block,
      other.start + FIRST_TIME_AT,
      block,
      start + FIRST_TIME_AT,
      LAST_TIME_AT - FIRST_TIME_AT,
    );
    copyBytes(other.block, other.start + DATA_AT, block, start + DATA_AT, this.dataBytes);
    this.resumeFrom(mark);
    return mark;
  }

  draft(time: Time, value: number): number {
    this.draftWindow = this.window;
    if (this.count === 0) {
      this.draftStep = this.draftValuePosition = 0;
      return 0;
    }
    const { step } = this;
    this.draftStep = minus(time, this.lastTime);
    this.draftValuePosition =
      this.draftStep === step ? this.write(this.bits, 0, 1) : this.writeChange(minus(this.draftStep, step));
    return this.writeValue(this.draftValuePosition, value, LAST_VALUE_AT);
  }

  override confirm(time: Time, value: number, end: number): void {
    const { block, start } = this;
    putInt64(block, start + STEP_AT, this.draftStep);
    block.setUint16(start + PRIOR_WINDOW_AT, this.window, true);
    block.setUint16(start + WINDOW_AT, this.draftWindow, true);
    block.setInt32(start + VALUE_POSITION_AT, this.draftValuePosition, true);
    block.setInt32(start + PRIOR_VALUE_AT, block.getInt32(start + LAST_VALUE_AT, true), true);
    block.setInt32(start + PRIOR_VALUE_AT + 4, block.getInt32(start + LAST_VALUE_AT + 4, true), true);
    super.confirm(time, value, end);
  }

  protected redraft(value: number): number | undefined {
    const { block, start } = this;
    const position = block.getInt32(start + VALUE_POSITION_AT, true);
    if (position === 0) return undefined;
    this.draftWindow = block.getUint16(start + PRIOR_WINDOW_AT, true);
    const end = this.writeValue(position, value, PRIOR_VALUE_AT);
    block.setUint16(start + WINDOW_AT, this.draftWindow, true);
    return end;
  }

  private writeChange(change: Time): number {
    if (typeof change !== 'number' || change !== (change | 0)) return this.writeLongChange(BigInt(change));
    const neededWidth = WORD_BITS + 1 - Math.clz32(change < 0 ? ~change : change);
    let ones = 1;
    while (CHANGE_WIDTHS[ones] < neededWidth) ones++;
    const width = CHANGE_WIDTHS[ones];
    return this.write(this.write(this.bits, lowBits(-1, ones), ones + 1), lowBits(change, width), width);
  }

  private writeLongChange(change: bigint): number {
    let position = this.write(this.bits, lowBits(-1, LONGEST_RUN), LONGEST_RUN);
    position = this.write(position, Number(BigInt.asIntN(WORD_BITS, change)), WORD_BITS);
    return this.write(position, Number(change >> 32n), WORD_BITS);
  }

  /** `priorAt` is where the header has the value before it. */
  private writeValue(from: number, value: number, priorAt: number): number {
    const { block, start } = this;
    putValue(WORDS, 0, value);
    const low = WORDS.getInt32(0, true) ^ block.getInt32(start + priorAt, true);
    const high = WORDS.getInt32(4, true) ^ block.getInt32(start + priorAt + 4, true);
    if ((low | high) === 0) return this.write(from, 0, 1);
    const leading = Math.min(MAX_LEADING, Math.clz32(high));
    let position = this.writeWindow(
      from,
      leading,
      low === 0 ? WORD_BITS + trailingZeros(high) : trailingZeros(low),
    );
    const trailing = trailingOf(this.draftWindow);
    if (trailing < WORD_BITS) position = this.write(position, low >>> trailing, WORD_BITS - trailing);
    const shift = Math.max(0, trailing - WORD_BITS);
    return this.write(position, high >>> shift, WORD_BITS - leadingOf(this.draftWindow) - shift);
  }

  /** Keeps the last window if the bits lie in it, and it wastes less than a new one takes to state. */
  private writeWindow(position: number, leading: number, trailing: number): number {
    const spareAbove = leading - leadingOf(this.draftWindow);
    const spareBelow = trailing - trailingOf(this.draftWindow);
    if (spareAbove >= 0 && spareBelow >= 0 && spareAbove + spareBelow < LEADING_BITS + WIDTH_BITS)
      return this.write(position, SAME_WINDOW, MARK_BITS);
    this.draftWindow = windowOf(leading, trailing);
    const stated = leading | ((VALUE_BITS - leading - trailing - 1) << LEADING_BITS);
    return this.write(position, NEW_WINDOW | (stated << MARK_BITS), MARK_BITS + LEADING_BITS + WIDTH_BITS);
  }

  private write(position: number, bits: number, count: number): number {
    return writeBits(this.block, this.start + DATA_AT, position, bits, count);
  }
}
