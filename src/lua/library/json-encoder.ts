import { LibraryError } from '../errors';
import { DEFAULT_PRECISION, formatNumber } from '../numbers';
import { LuaTable } from '../table';
import { NULL, typeName, type Value } from '../values';
import type { ByteOutput } from './output';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that JSON must escape.
const NEEDS_ESCAPE = /[\x00-\x1f"\\/\x7f]/g;
const QUOTE = 0x22;
const PIECE_BYTES = 64 * 1024;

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
}

function escapeByte(byte: string): string {
  if (byte === '/') return '\\/';
  return byte === '\x7f' ? '\\u007f' : JSON.stringify(byte).slice(1, -1);
}

function isPlain(text: string): boolean {
  for (let i = 0; i < text.length; i++) {
    const byte = text.charCodeAt(i);
    if (byte < 0x20 || byte === QUOTE || byte === 0x2f || byte === 0x5c || byte === 0x7f) return false;
  }
  return true;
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
    this.output.begin();
    this.value(value, 1);
    return this.output.end();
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
    output.byte(QUOTE);
    if (isPlain(text)) output.add(text);
    else {
      for (let at = 0; at < text.length; at += PIECE_BYTES) {
        output.add(text.slice(at, at + PIECE_BYTES).replace(NEEDS_ESCAPE, escapeByte));
      }
    }
    output.byte(QUOTE);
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
    const length = this.arrayLength(table);
    if (length === 0) return this.object(table, depth);
    for (let i = 1; i <= length; i++) {
      output.add(i === 1 ? '[' : ',');
      this.value(table.get(i), depth + 1);
    }
    output.add(']');
  }

  private object(table: LuaTable, depth: number): void {
    const { output } = this;
    let opening = '{';
    for (let at = table.advance(0); at > 0; at = table.advance(at)) {
      const key = table.keyAt(at);
      if (typeof key !== 'string' && typeof key !== 'number')
        throw refusal(key, 'table key must be a number or string');
      output.add(opening);
      this.string(typeof key === 'string' ? key : this.number(key));
      output.add(':');
      this.value(table.valueAt(at), depth + 1);
      opening = ',';
    }
    output.add(opening === '{' ? '{}' : '}');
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
