import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes, writeVarint } from '../../base/bytes/varint';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { sizedBytes, sizedEquals, writeSized } from '../../store/entries/sized-bytes';
import { naturalBytes, writeNatural } from './entry-format';
import { wordBytes } from './listpack-size';

const MAX_PACKED_INTEGER = 2 ** 52 - 1;

function packs(integer: Int64 | undefined): integer is number {
  return typeof integer === 'number' && integer >= 0 && integer <= MAX_PACKED_INTEGER;
}

/** The fields and values of an entry that is about to be added: some of the words, which hold the two in turn. */
export class Pairs {
  readonly count: number;
  /** Of fields and values as they came. */
  readonly plainBytes: number;
  /** Of the values, as a node holds them and as Redis would. */
  readonly valueBytes: number;
  readonly valueListpackBytes: number;

  constructor(
    private readonly words: readonly Slice[],
    private readonly from: number,
    private readonly to: number,
  ) {
    let plainBytes = 0;
    let valueBytes = 0;
    let listpackBytes = 0;
    for (let i = from; i < to; i += 2) {
      const { length } = words[i + 1];
      const integer = parseInt64(words[i + 1]);
      plainBytes += words[i].length + length;
      valueBytes += packs(integer) ? naturalBytes(integer * 2 + 1) : naturalBytes(length * 2) + length;
      listpackBytes += wordBytes(length, integer);
    }
    this.count = (to - from) >>> 1;
    this.plainBytes = plainBytes;
    this.valueBytes = valueBytes;
    this.valueListpackBytes = listpackBytes;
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

  writeValues(block: Block, start: number, withFields: boolean): void {
    const { words, to } = this;
    let at = withFields ? writeVarint(block, start, this.count) : start;
    for (let i = this.from; i < to; i += 2) {
      if (withFields) at = writeSized(block, at, words[i]);
      at = writeValue(block, at, words[i + 1]);
    }
  }
}

function writeValue(block: Block, at: number, value: Slice): number {
  const integer = parseInt64(value);
  if (packs(integer)) return writeNatural(block, at, integer * 2 + 1);
  const start = writeNatural(block, at, value.length * 2);
  value.copyTo(block, start);
  return start + value.length;
}
