import { Block } from '../base/bytes/block';
import { Slice } from '../base/bytes/slice';
import { NOT_A_FLOAT, NOT_AN_INTEGER, NOT_POSITIVE, ReplyError, SYNTAX_ERROR } from '../base/errors';
import { parseDouble } from '../base/numbers/double';
import { INT64_MAX, type Int64, isBetween, parseInt64 } from '../base/numbers/int64';

/**
 * The words of one request, the command's name at index 0. The decoder reuses the object and its slices, so
 * what outlives the command takes a `copy()`. Readers throw Redis's usual error, or the one they are given.
 */
export class Args {
  count = 0;
  /** Where the request's frame ends in the block that it was decoded from. */
  frameEnd = 0;
  /** -1 for a request that was not decoded. */
  frameBytes = -1;

  /** `items` may hold spare slices beyond `count`. */
  constructor(public items: Slice[] = []) {
    this.count = items.length;
  }

  static of(words: readonly (string | Slice)[]): Args {
    return new Args(words.map((word) => (typeof word === 'string' ? Slice.of(word) : word)));
  }

  /** Reading past the end is a syntax error, which is what an option that lacks its value gets. */
  bytes(index: number): Slice {
    if (index >= this.count) throw SYNTAX_ERROR;
    return this.items[index];
  }

  key(index: number): Slice {
    return this.bytes(index);
  }

  /** The word as a byte string. */
  text(index: number): string {
    return this.bytes(index).toString();
  }

  /** Whether the word is there and spells the upper-case `word`, in any letter case. */
  is(index: number, word: string): boolean {
    return index < this.count && this.items[index].is(word);
  }

  /** Every `step`th word from `from` up to, not including, `to`. */
  range(from: number, to: number = this.count, step = 1): Slice[] {
    const words: Slice[] = [];
    for (let i = from; i < to; i += step) words.push(this.items[i]);
    return words;
  }

  int64(index: number, error: ReplyError = NOT_AN_INTEGER): Int64 {
    const value = parseInt64(this.bytes(index));
    if (value === undefined) throw error;
    return value;
  }

  /** A 64-bit integer rounded to a double: right for counts and indexes, where 2^53 is as good as more. */
  integer(index: number, error: ReplyError = NOT_AN_INTEGER): number {
    const value = this.int64(index, error);
    return typeof value === 'number' ? value : Number(value);
  }

  integerBetween(index: number, min: Int64, max: Int64, error?: ReplyError): number {
    const value = this.int64(index, error);
    if (isBetween(value, min, max)) return Number(value);
    throw error ?? new ReplyError(`ERR value is out of range, value must between ${min} and ${max}`);
  }

  nonNegative(index: number, error: ReplyError = NOT_POSITIVE): number {
    return this.integerBetween(index, 0, INT64_MAX, error);
  }

  double(index: number, error: ReplyError = NOT_A_FLOAT): number {
    const value = parseDouble(this.bytes(index));
    if (Number.isNaN(value)) throw error;
    return value;
  }

  /** A little more than `byteLength`, and usually quicker to get. */
  get roughBytes(): number {
    return this.frameBytes >= 0 ? this.frameBytes : this.byteLength;
  }

  get byteLength(): number {
    let total = 0;
    for (let i = 0; i < this.count; i++) total += this.items[i].length;
    return total;
  }

  copy(): Args {
    return this.copyInto(new Block(Buffer.allocUnsafe(this.byteLength)), 0);
  }

  /** Copies the words to `byteLength` bytes of the caller's. */
  copyInto(block: Block, start: number): Args {
    const copies: Slice[] = new Array(this.count);
    for (let i = 0, at = start; i < this.count; i++) {
      const word = this.items[i];
      word.copyTo(block, at);
      copies[i] = new Slice(block, at, word.length);
      at += word.length;
    }
    return new Args(copies);
  }
}
