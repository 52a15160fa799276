// JSON as cjson reads it: numbers are C's, strings may hold any byte but NUL, and errors name cjson's tokens.

import { LibraryError } from '../errors';
import type { Machine } from '../machine';
import { NUMERAL, numeralValue } from '../numbers';
import { LuaTable } from '../table';
import { NULL, type Value } from '../values';
import { Char } from './json-chars';
import { ARRAY_MARK, type JsonSettings } from './json-encoder';
import type { Records } from './records';

const NUMBER = new RegExp(NUMERAL, 'iy');
const INVALID_NUMBER = /\+|-?(?:0[\dx]|inf|nan)/iy;
const ESCAPES = '"\\/btnfr';
const ESCAPED = '"\\/\b\t\n\f\r';
const MAX_QUICK_DIGITS = 15;

const PUNCTUATION = new Map([
  [Char.OpenBrace, 'T_OBJ_BEGIN'],
  [Char.CloseBrace, 'T_OBJ_END'],
  [Char.OpenBracket, 'T_ARR_BEGIN'],
  [Char.CloseBracket, 'T_ARR_END'],
  [Char.Colon, 'T_COLON'],
  [Char.Comma, 'T_COMMA'],
  [Char.Nul, 'T_END'],
]);

type Mistake = `invalid ${string}` | 'unexpected end of string';

function tokenOf(scalar: Value): string | undefined {
  if (scalar === undefined) return undefined;
  return scalar === NULL ? 'T_NULL' : `T_${(typeof scalar).toUpperCase()}`;
}

export class JsonDecoder {
  private at = 0;
  /** Why a reader of scalars last gave undefined. It leaves `at` on the fault. */
  private mistake: Mistake = 'invalid token';
  private valueCount = 0;
  /** Keys and values in turn, of the objects that are still open. */
  private readonly fields: Value[] = [];
  private fieldsEnd = 0;

  constructor(
    private readonly machine: Machine,
    private readonly settings: JsonSettings,
    private readonly records: Records,
    private readonly text: string,
  ) {}

  decode(): Value {
    const { text } = this;
    if (text.length >= 2 && (text[0] === '\0' || text[1] === '\0')) {
      throw new LibraryError('JSON parser does not support UTF-16 or UTF-32');
    }
    this.machine.reserve(text.length);
    const value = this.value(1);
    if (this.peek() !== Char.Nul) throw this.expected('the end');
    return value;
  }

  /** Passes over white space, and gives the byte that the next token starts with. */
  private peek(): Char {
    const { text } = this;
    for (; this.at < text.length; this.at++) {
      const byte: Char = text.charCodeAt(this.at);
      if (byte > Char.Space) return byte;
      if (byte !== Char.Space && byte !== Char.Tab && byte !== Char.LineFeed && byte !== Char.Return)
        return byte;
    }
    return Char.Nul;
  }

  private takes(byte: Char): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** The error for the token at hand, which is read only to be named. */
  private expected(what: string): LibraryError {
    const byte = this.peek();
    const start = this.at;
    const token = PUNCTUATION.get(byte) ?? tokenOf(byte === Char.Quote ? this.string() : this.word());
    const found = token
      ? `${token} at character ${start + 1}`
      : `${this.mistake} at character ${this.at + 1}`;
    return new LibraryError(`Expected ${what} but found ${found}`);
  }

  private value(depth: number): Value {
    this.machine.reserveValues(++this.valueCount);
    const byte = this.peek();
    if (byte === Char.OpenBrace || byte === Char.OpenBracket) {
      this.at++;
      if (depth > this.settings.decodeMaxDepth) {
        throw new LibraryError(`Found too many nested data structures (${depth}) at character ${this.at}`);
      }
      return byte === Char.OpenBrace ? this.object(depth) : this.array(depth);
    }
    const start = this.at;
    const scalar = byte === Char.Quote ? this.string() : (this.smallInteger() ?? this.word());
    if (scalar !== undefined) return scalar;
    this.at = start;
    throw this.expected('value');
  }

  private object(depth: number): LuaTable {
    if (this.takes(Char.CloseBrace)) return new LuaTable();
    const { fields } = this;
    const from = this.fieldsEnd;
    do {
      fields[this.fieldsEnd++] = this.key();
      if (!this.takes(Char.Colon)) throw this.expected('colon');
      const value = this.value(depth + 1);
      fields[this.fieldsEnd++] = value;
    } while (this.takes(Char.Comma));
    if (!this.takes(Char.CloseBrace)) throw this.expected('comma or object end');
    const table = this.records.make(fields, from, this.fieldsEnd);
    this.fieldsEnd = from;
    return table;
  }

  private key(): string {
    const isString = this.peek() === Char.Quote;
    const start = this.at;
    const key = isString ? this.string() : undefined;
    if (key !== undefined) return key;
    this.at = start;
    throw this.expected('object key string');
  }

  private array(depth: number): LuaTable {
    const items: Value[] = [];
    if (this.takes(Char.CloseBracket)) return this.arrayOf(items);
    do items.push(this.value(depth + 1));
    while (this.takes(Char.Comma));
    if (!this.takes(Char.CloseBracket)) throw this.expected('comma or array end');
    return this.arrayOf(items);
  }

  private arrayOf(items: Value[]): LuaTable {
    const array = new LuaTable(items);
    if (!this.settings.marksArrays) return array;
    array.metatable = LuaTable.with(ARRAY_MARK, true);
    array.metatable.isReadOnly = true;
    return array;
  }

  private found<Scalar>(scalar: Scalar, end: number): Scalar {
    this.at = end;
    return scalar;
  }

  private failed(mistake: Mistake, at: number): undefined {
    this.mistake = mistake;
    this.at = at;
    return undefined;
  }

  private smallInteger(): number | undefined {
    const { text, at: start } = this;
    let value = 0;
    for (let at = start; at < text.length && at <= start + MAX_QUICK_DIGITS; at++) {
      const byte: Char = text.charCodeAt(at);
      const digit = byte - Char.Zero;
      if (digit < 0 || digit > 9) {
        const isOver = byte === Char.Comma || byte === Char.CloseBrace || byte === Char.CloseBracket;
        return isOver && at > start ? this.found(value, at) : undefined;
      }
      if (value === 0 && at > start) return undefined;
      value = value * 10 + digit;
    }
    return undefined;
  }

  private word(): Value {
    const { text, at: start } = this;
    if (text.startsWith('true', start)) return this.found(true, start + 4);
    if (text.startsWith('false', start)) return this.found(false, start + 5);
    if (text.startsWith('null', start)) return this.found(NULL, start + 4);
    const { decodesInvalidNumbers } = this.settings;
    INVALID_NUMBER.lastIndex = NUMBER.lastIndex = start;
    const isRefused = text[start] === '.' || (!decodesInvalidNumbers && INVALID_NUMBER.test(text));
    const numeral = isRefused ? undefined : NUMBER.exec(text)?.[0];
    if (numeral !== undefined) return this.found(numeralValue(numeral), start + numeral.length);
    const isNumeric = (decodesInvalidNumbers ? /[-+\d]/ : /[-\d]/).test(text.charAt(start));
    return this.failed(isNumeric ? 'invalid number' : 'invalid token', start);
  }

  private string(): string | undefined {
    const from = this.at + 1;
    const end = this.plainEnd(from);
    const text = this.text.slice(from, end);
    return this.text.charCodeAt(end) === Char.Quote ? this.found(text, end + 1) : this.escapedRest(text, end);
  }

  /** Where the run of a string's bytes that stand for themselves ends. */
  private plainEnd(from: number): number {
    const { text } = this;
    let at = from;
    for (; at < text.length; at++) {
      const byte: Char = text.charCodeAt(at);
      if (byte === Char.Quote || byte === Char.Backslash || byte === Char.Nul) break;
    }
    return at;
  }

  private escapedRest(head: string, from: number): string | undefined {
    const { text } = this;
    let decoded = head;
    let at = from;
    while (text[at] === '\\') {
      this.at = at;
      const isUnicode = text[at + 1] === 'u';
      const bytes = isUnicode ? this.unicodeEscape() : this.simpleEscape();
      if (bytes === undefined)
        return this.failed(isUnicode ? 'invalid unicode escape code' : 'invalid escape code', at);
      this.machine.reserveValues(++this.valueCount);
      at = this.plainEnd(this.at);
      decoded += bytes + text.slice(this.at, at);
    }
    return text[at] === '"'
      ? this.found(this.machine.adopt(decoded), at + 1)
      : this.failed('unexpected end of string', at);
  }

  private simpleEscape(): string | undefined {
    this.at += 2;
    return ESCAPED[ESCAPES.indexOf(this.text[this.at - 1] ?? '\0')];
  }

  /** The UTF-8 of one escape, or of a surrogate pair. */
  private unicodeEscape(): string | undefined {
    const escapes =
      /\\u(?:[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|(?![dD][89a-fA-F])[\da-fA-F]{4})/y;
    escapes.lastIndex = this.at;
    const found = escapes.exec(this.text)?.[0];
    if (found === undefined) return undefined;
    this.at += found.length;
    return Buffer.from(JSON.parse(`"${found}"`)).toString('latin1');
  }
}
