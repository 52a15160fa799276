import { LibraryError } from '../errors';
import { DEFAULT_PRECISION, formatNumber } from '../numbers';
import { LuaTable } from '../table';
import { NULL, typeName, type Value } from '../values';
import { Char } from './json-chars';
import type { ByteOutput } from './output';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that JSON must escape.
const NEEDS_ESCAPE = /[\x00-\x1f"\\/\x7f]/g;
const ESCAPED_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(String.fromCharCode(byte).search(NEEDS_ESCAPE) === 0),
);
const PIECE_BYTES = 64 * 1024;

/** A table whose metatable has this field is an array, even if it is empty. */
export const ARRAY_MARK = '__is_cjson_array';

export class JsonSettings {
  convertsSparseArrays = false;
  sparseRatio = 2;
  /** An array up to this long never counts as sparse. */
  sparseSafeLength = 10;
  encodeMaxDepth = 1000;
  decodeMaxDepth = 1000;
  precision: number = DEFAULT_PRECISION;
  keepsBuffer = true;
  encodesInvalidNumbers: boolean | 'null' = false;
  decodesInvalidNumbers = true;
  marksArrays = false;
}

function escapeByte(byte: string): string {
  if (byte === '/') return '\\/';
  return byte === '\x7f' ? '\\u007f' : JSON.stringify(byte).slice(1, -1);
}

function refusal(value: Value, reason: string): LibraryError {
  return new LibraryError(`Cannot serialise ${typeName(value)}: ${reason}`);
}

export class JsonEncoder {
  constructor(
    private readonly output: ByteOutput,
    private readonly settings: JsonSettings,
  ) {}

  encode(value: Value): string {
    try {
      this.value(value, 1);
      return this.output.toString();
    } finally {
      this.output.clear();
    }
  }

  private value(value: Value, depth: number): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.output.add(this.number(value));
    else if (typeof value === 'boolean') this.output.add(value ? 'true' : 'false');
    else if (value instanceof LuaTable) this.table(value, depth);
    else if (value === undefined || value === NULL) this.output.add('null');
    else throw refusal(value, 'type not supported');
  }

  private string(text: string): void {
    const { output } = this;
    output.byte(Char.Quote);
    if (!output.addUnless(text, ESCAPED_BYTES)) {
      for (let at = 0; at < text.length; at += PIECE_BYTES) {
        output.add(text.slice(at, at + PIECE_BYTES).replace(NEEDS_ESCAPE, escapeByte));
      }
    }
    output.byte(Char.Quote);
  }

  private number(value: number): string {
    const { encodesInvalidNumbers, precision } = this.settings;
    if (Number.isFinite(value) || encodesInvalidNumbers === true) return formatNumber(value, precision);
    if (encodesInvalidNumbers === 'null') return 'null';
    throw refusal(value, 'must not be NaN or Inf');
  }

  private table(table: LuaTable, depth: number): void {
    const { output } = this;
    if (depth > this.settings.encodeMaxDepth)
      throw new LibraryError(`Cannot serialise, excessive nesting (${depth})`);
    const isMarked = (table.metatable?.get(ARRAY_MARK) ?? false) !== false;
    const length = isMarked ? table.length : this.arrayLength(table);
    if (length === 0 && !isMarked) return this.object(table, depth);
    output.byte(Char.OpenBracket);
    for (let i = 1; i <= length; i++) {
      if (i > 1) output.byte(Char.Comma);
      this.value(table.get(i), depth + 1);
    }
    output.byte(Char.CloseBracket);
  }

  private object(table: LuaTable, depth: number): void {
    const { output } = this;
    const first = table.advance(0);
    output.byte(Char.OpenBrace);
    for (let at = first; at > 0; at = table.advance(at)) {
      const key = table.keyAt(at);
      if (typeof key !== 'string' && typeof key !== 'number')
        throw refusal(key, 'table key must be a number or string');
      if (at !== first) output.byte(Char.Comma);
      this.string(typeof key === 'string' ? key : this.number(key));
      output.byte(Char.Colon);
      this.value(table.valueAt(at), depth + 1);
    }
    output.byte(Char.CloseBrace);
  }

  /** 0 for a table that becomes an object. */
  private arrayLength(table: LuaTable): number {
    const { sparseRatio, sparseSafeLength, convertsSparseArrays } = this.settings;
    let greatest = 0;
    let count = 0;
    for (let at = table.advance(0); at > 0; at = table.advance(at), count++) {
      const key = table.keyAt(at);
      if (typeof key !== 'number' || key < 1 || Math.floor(key) !== key) return 0;
      greatest = Math.max(greatest, key);
    }
    if (sparseRatio === 0 || greatest <= count * sparseRatio || greatest <= sparseSafeLength) return greatest;
    if (!convertsSparseArrays) throw refusal(table, 'excessively sparse array');
    return 0;
  }
}
