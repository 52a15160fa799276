// Finds one field at the top of a JSON object. It is no parser: as in Redis, attributes are never checked, so it steps
// over other fields as cheaply as it can, and reads nothing after the one that it wants.

import { toByteString } from '../../../base/bytes/byte-string';
import type { Slice } from '../../../base/bytes/slice';
import { parsePlainDecimal } from '../../../base/numbers/double';
import { type FilterValue, Tuple } from './values';

enum Byte {
  End = -1,
  Space = 0x20,
  Quote = 0x22,
  Comma = 0x2c,
  Colon = 0x3a,
  OpenArray = 0x5b,
  Backslash = 0x5c,
  CloseArray = 0x5d,
  OpenObject = 0x7b,
  CloseObject = 0x7d,
}

const WORDS = new Map([
  ['true', 1],
  ['false', 0],
  ['null', null],
]);
const NUMBER = /^[-+\d][-+\d.eE]{0,254}$/;
/** A longer value counts as missing. It bounds what one element can make a filter put on the heap. */
const MAX_VALUE_BYTES = 4 * 1024 * 1024;

/** Undefined if it is missing, malformed, or an object. */
export function readField(json: Slice, name: Slice): FilterValue | undefined {
  const cursor = new Cursor(json);
  if (!cursor.skip(Byte.OpenObject)) return undefined;
  do {
    const key = cursor.nextValue();
    if (key?.byteAt(0) !== Byte.Quote || !cursor.skip(Byte.Colon)) return undefined;
    const value = cursor.nextValue();
    if (!value) return undefined;
    if (!name.equalsAt(key.block, key.start + 1, key.length - 2)) continue;
    if (value.length > MAX_VALUE_BYTES) return undefined;
    return value.byteAt(0) === Byte.OpenArray ? readArray(value) : readItem(value);
  } while (cursor.skip(Byte.Comma));
  return undefined;
}

function readArray(text: Slice): Tuple | undefined {
  const cursor = new Cursor(text.part(1));
  const items: FilterValue[] = [];
  while (!cursor.skip(Byte.CloseArray)) {
    const next = items.length === 0 || cursor.skip(Byte.Comma) ? cursor.nextValue() : undefined;
    const item = next && readItem(next);
    if (item === undefined) return undefined;
    items.push(item);
  }
  return new Tuple(items);
}

function readItem(text: Slice): FilterValue | undefined {
  if (text.byteAt(0) === Byte.Quote) return readString(text);
  // No operator looks inside an array within an array.
  if (text.byteAt(0) === Byte.OpenArray) return new Tuple([]);
  const plain = parsePlainDecimal(text);
  if (!Number.isNaN(plain)) return plain;
  const word = text.toString();
  return NUMBER.test(word) && !Number.isNaN(Number(word)) ? Number(word) : WORDS.get(word);
}

function readString(text: Slice): string | undefined {
  const content = text.part(1, text.length - 2).toString();
  if (!content.includes('\\')) return content;
  try {
    return toByteString(JSON.parse(text.toUtf8()));
  } catch {
    return undefined;
  }
}

class Cursor {
  private at = 0;

  constructor(private readonly text: Slice) {}

  skip(byte: Byte): boolean {
    this.skipSpace();
    if (this.byte !== byte) return false;
    this.at++;
    return true;
  }

  /** Its text, which is not empty. Undefined if it has no end. */
  nextValue(): Slice | undefined {
    this.skipSpace();
    const start = this.at;
    const first = this.byte;
    if (first === Byte.Quote) this.skipString();
    else if (first === Byte.OpenArray) this.skipNested(first, Byte.CloseArray);
    else if (first === Byte.OpenObject) this.skipNested(first, Byte.CloseObject);
    else while (!endsWord(this.byte)) this.at++;
    return this.at > start && this.at <= this.text.length
      ? this.text.part(start, this.at - start)
      : undefined;
  }

  private get byte(): number {
    return this.at < this.text.length ? this.text.byteAt(this.at) : Byte.End;
  }

  private skipSpace(): void {
    while (this.byte <= Byte.Space && this.byte !== Byte.End) this.at++;
  }

  /** These two go past the end of the text if they find no end of their own. */
  private skipString(): void {
    this.at++;
    for (let byte = this.byte; byte !== Byte.Quote && byte !== Byte.End; byte = this.byte)
      this.at += byte === Byte.Backslash ? 2 : 1;
    this.at++;
  }

  private skipNested(open: Byte, close: Byte): void {
    let depth = 0;
    do {
      const { byte } = this;
      if (byte === Byte.Quote) this.skipString();
      else this.at++;
      if (byte === open) depth++;
      else if (byte === close) depth--;
    } while (depth > 0 && this.at <= this.text.length);
  }
}

function endsWord(byte: number): boolean {
  return byte <= Byte.Space || byte === Byte.Comma || byte === Byte.CloseArray || byte === Byte.CloseObject;
}
