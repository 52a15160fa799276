import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes, writeVarint } from '../../base/bytes/varint';
import { parseInt64 } from '../../base/numbers/int64';
import { sizedBytes, sizedEquals, writeSized } from '../../store/entries/sized-bytes';
import { writeNatural } from './entry-format';
import { wordBytes } from './listpack-size';

const MAX_PACKED_INTEGER = 2 ** 52 - 1;

/** The fields and values of an entry that is about to be added: some of the words, which hold the two in turn. */
export class Pairs {
  readonly count: number;
  /** Of fields and values as they came. */
  readonly plainBytes: number;
  /** The most that the values take in a node; integers take less. */
  readonly maxValueBytes: number;
  /** What Redis would spend on the values. `writeValues` finds that out. */
  valueListpackBytes = 0;

  constructor(
    private readonly words: readonly Slice[],
    private readonly from: number,
    private readonly to: number,
  ) {
    let plainBytes = 0;
    let valueBytes = 0;
    for (let i = from; i < to; i += 2) {
      const { length } = words[i + 1];
      plainBytes += words[i].length + length;
      valueBytes += varintBytes(length * 2) + length;
    }
    this.count = (to - from) >>> 1;
    this.plainBytes = plainBytes;
    this.maxValueBytes = valueBytes;
  }

  /** Of the number of fields, and their names. */
  get fieldBytes(): number {
    let bytes = varintBytes(this.count);
    for (let i = this.from; i < this.to; i += 2) bytes += sizedBytes(this.words[i].length);
    return bytes;
  }

  get fieldListpackBytes(): number {
    const { words } = this;
    let bytes = 0;
    for (let i = this.from; i < this.to; i += 2) bytes += wordBytes(words[i].length, parseInt64(words[i]));
    return bytes;
  }

  /** Whether these are the fields that `writeFields` has put there. */
  hasFieldsAt(block: Block, start: number): boolean {
    const { words, count, to } = this;
    if (readVarint(block, start) !== count) return false;
    for (let i = this.from, at = start + varintBytes(count); i < to; i += 2) {
      if (!sizedEquals(block, at, words[i])) return false;
      at += sizedBytes(words[i].length);
    }
    return true;
  }

  writeFields(block: Block, start: number): void {
    let at = writeVarint(block, start, this.count);
    for (let i = this.from; i < this.to; i += 2) at = writeSized(block, at, this.words[i]);
  }

  /** Returns the offset after them. */
  writeValues(block: Block, start: number, withFields: boolean): number {
    const { words, to } = this;
    let at = withFields ? writeVarint(block, start, this.count) : start;
    let listpackBytes = 0;
    for (let i = this.from; i < to; i += 2) {
      if (withFields) at = writeSized(block, at, words[i]);
      const value = words[i + 1];
      const integer = parseInt64(value);
      const packs = typeof integer === 'number' && integer >= 0 && integer <= MAX_PACKED_INTEGER;
      listpackBytes += wordBytes(value.length, integer);
      at = writeNatural(block, at, packs ? integer * 2 + 1 : value.length * 2);
      if (packs) continue;
      value.copyTo(block, at);
      at += value.length;
    }
    this.valueListpackBytes = listpackBytes;
    return at;
  }
}
