// Checks JSON and turns it into canonical text, with the error texts of Redis's parser. Nothing is copied until
// something has to be respelled, so what `JSON.stringify` wrote usually comes back as it is.

import { type Block, EMPTY_BLOCK } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Hasher } from '../../../memory/hasher';
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  isDigit,
  LINE_FEED,
  LOWER_E,
  LOWER_F,
  LOWER_N,
  LOWER_T,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  PLUS,
  POINT,
  QUOTE,
  RETURN,
  SPACE,
  TAB,
  UPPER_E,
  ZERO,
} from './characters';
import { canonicalNumber, endOfDigits, isCanonicalDecimal } from './numbers';
import { RepeatedNames } from './repeated-names';
import { endOfPlainRun } from './scanning';
import { ensureUtf8, quoted, TextBuffer, write } from './strings';

/** Of arrays and objects in a command's argument. */
export const MAX_NESTING = 127;

const END = -1;
/** Any integer of this many digits fits in 64 bits. */
const SAFE_INTEGER_DIGITS = 18;
const CANONICAL_ESCAPES = '"\\bfnrt';
const HEX_DIGITS = 4;
const FIRST_HIGH_SURROGATE = 0xd800;
const FIRST_LOW_SURROGATE = 0xdc00;
const AFTER_SURROGATES = 0xe000;
const LONE_SURROGATE = 'lone leading surrogate in hex escape';

type Construct = 'a value' | 'a string' | 'a list' | 'an object';

/** Most methods take the offset at which something starts, and return the one after it. */
export class JsonParser {
  private block: Block = EMPTY_BLOCK;
  private start = 0;
  private end = 0;
  /** The result so far is `out`, and then the input from here on. */
  private copiedTo = 0;
  private readonly out = new TextBuffer();
  private readonly names: RepeatedNames;

  constructor(hasher: Hasher) {
    this.names = new RepeatedNames(hasher);
  }

  /** The result is good for as long as the input is, and until the next call. */
  parse(input: Slice, maxNesting: number = MAX_NESTING): Slice {
    ensureUtf8(input);
    this.block = input.block;
    this.copiedTo = this.start = input.start;
    this.end = input.start + input.length;
    try {
      const after = this.skipSpace(this.value(this.skipSpace(input.start), maxNesting));
      if (after < this.end) throw this.failure('trailing characters', after + 1);
      if (this.copiedTo === this.start) return input;
      this.copyUpTo(this.end);
      return this.out.take();
    } finally {
      this.out.take();
      this.names.clear();
      this.block = EMPTY_BLOCK;
    }
  }

  /** For one of several values, which must outlast the next call. */
  parseToKeep(input: Slice): Slice {
    const text = this.parse(input);
    return text === input ? text : text.copy();
  }

  private value(at: number, nestingLeft: number): number {
    const byte = this.byteAt(at);
    if (byte === QUOTE) return this.string(at);
    if (byte === MINUS || isDigit(byte)) return this.number(at);
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (nestingLeft === 0) throw this.failure('recursion limit exceeded', at + 1);
      return byte === OPEN_BRACE ? this.object(at, nestingLeft - 1) : this.array(at, nestingLeft - 1);
    }
    if (byte === LOWER_T) return this.word(at, 'true');
    if (byte === LOWER_F) return this.word(at, 'false');
    if (byte === LOWER_N) return this.word(at, 'null');
    throw this.unexpected(at, 'expected value', 'a value');
  }

  private word(at: number, word: string): number {
    for (let i = 1; i < word.length; i++)
      if (this.byteAt(at + i) !== word.charCodeAt(i))
        throw this.unexpected(at + i, 'expected ident', 'a value');
    return at + word.length;
  }

  private array(start: number, nestingLeft: number): number {
    let at = this.skipSpace(start + 1);
    if (this.byteAt(at) === CLOSE_BRACKET) return at + 1;
    if (at === this.end) throw this.ended('a list');
    for (;;) {
      at = this.skipSpace(this.value(at, nestingLeft));
      const byte = this.byteAt(at);
      if (byte === CLOSE_BRACKET) return at + 1;
      if (byte !== COMMA) throw this.unexpected(at, 'expected `,` or `]`', 'a list');
      at = this.afterComma(at, CLOSE_BRACKET);
    }
  }

  private object(start: number, nestingLeft: number): number {
    let at = this.skipSpace(start + 1);
    if (this.byteAt(at) === CLOSE_BRACE) return at + 1;
    if (at === this.end) throw this.ended('an object');
    const firstName = this.names.count;
    for (;;) {
      at = this.skipSpace(this.value(this.name(at), nestingLeft));
      const byte = this.byteAt(at);
      if (byte === CLOSE_BRACE) break;
      if (byte !== COMMA) throw this.unexpected(at, 'expected `,` or `}`', 'an object');
      at = this.afterComma(at, CLOSE_BRACE);
    }
    if (this.names.count > firstName + 1) this.dropRepeatedNames(firstName, at);
    this.names.count = firstName;
    return at + 1;
  }

  private afterComma(comma: number, closing: number): number {
    const at = this.skipSpace(comma + 1);
    if (this.byteAt(at) === closing) throw this.failure('trailing comma', at + 1);
    return at;
  }

  /** With its colon. */
  private name(start: number): number {
    if (this.byteAt(start) !== QUOTE) throw this.unexpected(start, 'key must be a string', 'a value');
    const resultStart = this.resultOffsetOf(start);
    const end = this.string(start);
    this.names.add(resultStart, this.resultOffsetOf(end) - resultStart);
    const colon = this.skipSpace(end);
    if (this.byteAt(colon) !== COLON) throw this.unexpected(colon, 'expected `:`', 'an object');
    return this.skipSpace(colon + 1);
  }

  private dropRepeatedNames(firstName: number, closing: number): void {
    const { names, out } = this;
    const start = names.startOf(firstName);
    const isInInput = start >= out.end;
    if (!isInInput) this.copyUpTo(closing);
    const survivors = isInInput
      ? names.survivors(this.block, this.copiedTo - out.end, firstName)
      : names.survivors(out.block, 0, firstName);
    if (!survivors) return;
    this.copyUpTo(closing);
    out.text(',');
    const members = new Slice(out.block, start, out.end - start).copy();
    out.end = start;
    for (const name of survivors) {
      const from = names.startOf(name) - start;
      const to = name + 1 < names.count ? names.startOf(name + 1) - start : members.length;
      write(out, members.part(from, to - from));
    }
    // The last comma.
    out.end--;
  }

  private string(start: number): number {
    for (let at = start + 1; ; at = this.escape(at)) {
      at = endOfPlainRun(this.block, at, this.end);
      const byte = this.byteAt(at);
      if (byte === QUOTE) return at + 1;
      if (byte !== BACKSLASH)
        throw this.unexpected(
          at,
          'control character (\\u0000-\\u001F) found while parsing a string',
          'a string',
        );
    }
  }

  private escape(at: number): number {
    const letter = String.fromCharCode(this.byteAt(at + 1));
    if (CANONICAL_ESCAPES.includes(letter)) return at + 2;
    if (letter === '/') return this.respell(at, at + 2, letter);
    if (letter !== 'u') throw this.unexpected(at + 1, 'invalid escape', 'a string');
    const unit = this.hexadecimal(at + 2);
    let end = at + 2 + HEX_DIGITS;
    let character = String.fromCharCode(unit);
    if (unit >= FIRST_HIGH_SURROGATE && unit < AFTER_SURROGATES) {
      if (unit >= FIRST_LOW_SURROGATE) throw this.failure(LONE_SURROGATE, end);
      character += String.fromCharCode(this.lowSurrogate(end));
      end += 2 + HEX_DIGITS;
    }
    return this.respell(at, end, quoted(Buffer.from(character).toString('latin1')).slice(1, -1));
  }

  /** Returns the code unit. */
  private lowSurrogate(at: number): number {
    for (const [i, expected] of Buffer.from('\\u').entries())
      if (this.byteAt(at + i) !== expected)
        throw this.unexpected(at + i, 'unexpected end of hex escape', 'a string');
    const unit = this.hexadecimal(at + 2);
    if (unit < FIRST_LOW_SURROGATE || unit >= AFTER_SURROGATES)
      throw this.failure(LONE_SURROGATE, at + 2 + HEX_DIGITS);
    return unit;
  }

  /** Returns the value of the digits. */
  private hexadecimal(at: number): number {
    if (at + HEX_DIGITS > this.end) throw this.ended('a string');
    const digits = this.block.bytes.toString('latin1', at, at + HEX_DIGITS);
    if (!/^[\da-f]+$/i.test(digits)) throw this.failure('invalid escape', at + HEX_DIGITS);
    return Number.parseInt(digits, 16);
  }

  private number(start: number): number {
    const { block } = this;
    const first = block.getUint8(start) === MINUS ? start + 1 : start;
    const point = this.digits(first);
    const isZero = block.getUint8(first) === ZERO;
    if (isZero && point > first + 1) throw this.failure('invalid number', first + 2);
    let end = this.byteAt(point) === POINT ? this.digits(point + 1) : point;
    const next = this.byteAt(end);
    if (next === LOWER_E || next === UPPER_E) {
      const sign = this.byteAt(end + 1);
      end = this.digits(sign === PLUS || sign === MINUS ? end + 2 : end + 1);
    } else if (end > point) {
      if (isCanonicalDecimal(block, first, point, end)) return end;
    } else if (end - first <= SAFE_INTEGER_DIGITS && !(isZero && first > start)) {
      return end;
    }
    const text = canonicalNumber(block.bytes.toString('latin1', start, end));
    if (text === undefined) throw this.failure('number out of range', end);
    return this.respell(start, end, text);
  }

  /** At least one. */
  private digits(start: number): number {
    const end = endOfDigits(this.block, start, this.end);
    if (end === start) throw this.unexpected(start, 'invalid number', 'a value');
    return end;
  }

  private skipSpace(at: number): number {
    return this.byteAt(at) > SPACE ? at : this.dropSpace(at);
  }

  private dropSpace(start: number): number {
    for (let at = start; ; at++) {
      const byte = this.byteAt(at);
      if (byte === SPACE || byte === LINE_FEED || byte === TAB || byte === RETURN) continue;
      return at === start ? at : this.respell(start, at, '');
    }
  }

  private byteAt(at: number): number {
    return at < this.end ? this.block.getUint8(at) : END;
  }

  private resultOffsetOf(at: number): number {
    return this.out.end + at - this.copiedTo;
  }

  private copyUpTo(at: number): void {
    this.out.append(this.block, this.copiedTo, at - this.copiedTo);
    this.copiedTo = at;
  }

  private respell(start: number, end: number, text: string): number {
    this.copyUpTo(start);
    this.out.text(text);
    this.copiedTo = end;
    return end;
  }

  private unexpected(at: number, problem: string, inside: Construct): ReplyError {
    return at < this.end ? this.failure(problem, at + 1) : this.ended(inside);
  }

  private ended(inside: Construct): ReplyError {
    return this.failure(`EOF while parsing ${inside}`, this.end);
  }

  private failure(problem: string, after: number): ReplyError {
    let line = 1;
    let lineStart = this.start;
    for (let at = this.start; at < after; at++) {
      if (this.block.getUint8(at) !== LINE_FEED) continue;
      line++;
      lineStart = at + 1;
    }
    return new ReplyError(`${problem} at line ${line} column ${after - lineStart}`);
  }
}
