// JSON as cjson reads it: numbers are C's, strings may hold any byte but NUL, and errors name cjson's tokens.

import { LibraryError } from '../errors';
import type { Machine } from '../machine';
import { NUMERAL, numeralValue } from '../numbers';
import { LuaTable } from '../table';
import { NULL, type Value } from '../values';
import type { JsonSettings } from './json-encoder';

const NUMBER = new RegExp(NUMERAL, 'iy');
const INVALID_NUMBER = /\+|-?(?:0[\dx]|inf|nan)/iy;
const ESCAPES = '"\\/btnfr';
const ESCAPED = '"\\/\b\t\n\f\r';
const MAX_QUICK_DIGITS = 15;
const VALUES_PER_CHECK = 1 << 14;
/** About what an empty table takes. */
const BYTES_PER_VALUE = 100;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const ZERO = 0x30;

type Token =
  | `T_${'OBJ' | 'ARR'}_${'BEGIN' | 'END'}`
  | `T_${'STRING' | 'NUMBER' | 'BOOLEAN' | 'NULL' | 'COLON' | 'COMMA' | 'END'}`;
type Mistake = `invalid ${string}` | 'unexpected end of string';

export class JsonDecoder {
  private at = 0;
  private token: Token | Mistake = 'T_END';
  private tokenStart = 0;
  private scalar: Value = undefined;
  private valueCount = 0;

  constructor(
    private readonly machine: Machine,
    private readonly settings: JsonSettings,
    private readonly text: string,
  ) {}

  decode(): Value {
    const { text } = this;
    if (text.length >= 2 && (text[0] === '\0' || text[1] === '\0')) {
      throw new LibraryError('JSON parser does not support UTF-16 or UTF-32');
    }
    this.machine.reserve(text.length);
    this.advance();
    const value = this.value(1);
    if (this.advance() !== 'T_END') throw this.expected('the end');
    return value;
  }

  private expected(what: string): LibraryError {
    return new LibraryError(`Expected ${what} but found ${this.token} at character ${this.tokenStart + 1}`);
  }

  private value(depth: number): Value {
    const { token } = this;
    if (++this.valueCount % VALUES_PER_CHECK === 0) this.machine.reserve(VALUES_PER_CHECK * BYTES_PER_VALUE);
    if (this.scalar !== undefined) return this.scalar;
    if (token !== 'T_OBJ_BEGIN' && token !== 'T_ARR_BEGIN') throw this.expected('value');
    if (depth > this.settings.decodeMaxDepth) {
      throw new LibraryError(`Found too many nested data structures (${depth}) at character ${this.at}`);
    }
    return token === 'T_OBJ_BEGIN' ? this.object(depth) : this.array(depth);
  }

  private object(depth: number): LuaTable {
    const table = new LuaTable();
    if (this.advance() === 'T_OBJ_END') return table;
    for (; ; this.advance()) {
      const key = this.scalar;
      if (typeof key !== 'string') throw this.expected('object key string');
      if (this.advance() !== 'T_COLON') throw this.expected('colon');
      this.advance();
      table.set(key, this.value(depth + 1));
      if (this.advance() === 'T_OBJ_END') return table;
      if (this.token !== 'T_COMMA') throw this.expected('comma or object end');
    }
  }

  private array(depth: number): LuaTable {
    const items: Value[] = [];
    if (this.advance() === 'T_ARR_END') return new LuaTable(items);
    for (; ; this.advance()) {
      items.push(this.value(depth + 1));
      if (this.advance() === 'T_ARR_END') return new LuaTable(items);
      if (this.token !== 'T_COMMA') throw this.expected('comma or array end');
    }
  }

  private advance(): Token | Mistake {
    this.scalar = undefined;
    this.token = this.scan();
    return this.token;
  }

  private scan(): Token | Mistake {
    const { text } = this;
    while (this.at < text.length) {
      this.tokenStart = this.at;
      switch (text[this.at++]) {
        case '"':
          return this.string();
        case ':':
          return 'T_COLON';
        case ',':
          return 'T_COMMA';
        case '{':
          return 'T_OBJ_BEGIN';
        case '}':
          return 'T_OBJ_END';
        case '[':
          return 'T_ARR_BEGIN';
        case ']':
          return 'T_ARR_END';
        case '\0':
          return 'T_END';
        case ' ':
        case '\t':
        case '\n':
        case '\r':
          continue;
        default:
          return this.smallInteger() ?? this.word();
      }
    }
    this.tokenStart = this.at;
    return 'T_END';
  }

  private found(token: Token, scalar: Value, end: number): Token {
    this.scalar = scalar;
    this.at = end;
    return token;
  }

  private smallInteger(): Token | undefined {
    const { text, tokenStart } = this;
    let value = 0;
    for (let at = tokenStart; at < text.length && at <= tokenStart + MAX_QUICK_DIGITS; at++) {
      const digit = text.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) {
        const symbol = text[at];
        const isOver = at > tokenStart && (symbol === ',' || symbol === '}' || symbol === ']');
        return isOver ? this.found('T_NUMBER', value, at) : undefined;
      }
      if (value === 0 && at > tokenStart) return undefined;
      value = value * 10 + digit;
    }
    return undefined;
  }

  private word(): Token | Mistake {
    const { text, tokenStart: start } = this;
    if (text.startsWith('true', start)) return this.found('T_BOOLEAN', true, start + 4);
    if (text.startsWith('false', start)) return this.found('T_BOOLEAN', false, start + 5);
    if (text.startsWith('null', start)) return this.found('T_NULL', NULL, start + 4);
    const mistake = /[-\d]/.test(text[start]) ? 'invalid number' : 'invalid token';
    INVALID_NUMBER.lastIndex = start;
    if (!this.settings.decodesInvalidNumbers && INVALID_NUMBER.test(text)) return mistake;
    NUMBER.lastIndex = start;
    const numeral = text[start] === '.' ? undefined : NUMBER.exec(text)?.[0];
    if (numeral === undefined)
      return text[start] === '+' && this.settings.decodesInvalidNumbers ? 'invalid number' : mistake;
    return this.found('T_NUMBER', numeralValue(numeral), start + numeral.length);
  }

  private string(): Token | Mistake {
    const { text } = this;
    let decoded = '';
    let from = this.at;
    for (let at = from; ; ) {
      const byte = at < text.length ? text.charCodeAt(at) : 0;
      if (byte === QUOTE) return this.found('T_STRING', decoded + text.slice(from, at), at + 1);
      if (byte !== 0 && byte !== BACKSLASH) {
        at++;
        continue;
      }
      this.at = at;
      const isUnicode = text[at + 1] === 'u';
      const bytes = byte === 0 ? undefined : isUnicode ? this.unicodeEscape() : this.simpleEscape();
      if (bytes === undefined) {
        this.tokenStart = at;
        if (byte === 0) return 'unexpected end of string';
        return isUnicode ? 'invalid unicode escape code' : 'invalid escape code';
      }
      if (++this.valueCount % VALUES_PER_CHECK === 0)
        this.machine.reserve(VALUES_PER_CHECK * BYTES_PER_VALUE);
      decoded += text.slice(from, at) + bytes;
      from = at = this.at;
    }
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
