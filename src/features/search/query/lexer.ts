// Cuts a query into tokens. Where several could start at a place, the longest wins. Punctuation that means nothing is
// dropped, as spaces are.

import { ReplyError } from '../../../base/errors';

export const MAX_TOKENS = 250_000;

export type Mark = '"' | '|' | '(' | ')' | '{' | '}' | '[' | ']' | ':' | ';' | '-' | '~' | '*' | '%' | '=>';
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type TokenKind =
  | Mark
  | 'term'
  | 'number'
  /** In quotes, which are not in its text. */
  | 'quoted'
  /** After an `@`. */
  | 'field'
  /** After a `$`. */
  | 'parameter'
  | 'prefix'
  | 'suffix'
  | 'infix'
  | 'pattern'
  | 'comparison'
  | 'end';

export interface Token {
  readonly kind: TokenKind;
  /** With its escapes. That of a mark is the last text before it, which errors show. */
  readonly text: string;
  readonly offset: number;
  /** Whether the text of an affix or a pattern is the name of a parameter. */
  readonly isParameter?: boolean;
}

const MARKS = '"|(){}[]:;-~*%';
const BACKSLASH = 0x5c;
const LEGACY_NUMBER = /-?\d+(\.\d+)?([Ee]-?\d+)?|[+-]?inf(?![\w\x80-\xff])/y;
const NUMBER = /[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf(?![\w\x80-\xff]))/iy;
const COMPARISON = /\s*([!=]=|[<>]=?)\s*(?=[+-]?(\$\w|\.?\d|inf))/iy;

function byteTable(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

const IS_IN_TERM = byteTable(/[\w\x80-\xff]/);
const IS_ESCAPABLE = byteTable(/[\t-\r -/:-@[-`{-~]/);

/** The last token is the end. */
export function readTokens(query: string, dialect: number): Token[] {
  return new Lexer(query, dialect === 1).run();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private at = 0;
  private lastText = '';
  /** The kinds of quote that nothing closes any more, so that the rest is not searched again. */
  private unclosed = '';

  constructor(
    private readonly query: string,
    private readonly isLegacy: boolean,
  ) {}

  run(): Token[] {
    const { query, tokens } = this;
    while (this.at < query.length) {
      if (query[this.at] === ' ' || !this.read(this.at)) this.at++;
      if (tokens.length > MAX_TOKENS) throw new ReplyError(`Query has more than ${MAX_TOKENS} tokens`);
    }
    tokens.push({ kind: 'end', text: this.lastText, offset: tokens.at(-1)?.offset ?? 0 });
    return tokens;
  }

  /** Returns whether a token starts here. */
  private read(start: number): boolean {
    const { query } = this;
    const first = query[start];
    if (first === '*') return this.readAffix(start + 1, true) || this.addMark('*');
    if (first === '@') return this.readField(start);
    if (query.startsWith('=>', start)) return this.addMark('=>');
    if (this.readPattern(start) || this.readAffix(start, false)) return true;
    return MARKS.includes(first) && this.addMark(first as Mark);
  }

  /** A term, a number, a parameter or quoted text, and the stars around it. */
  private readAffix(start: number, followsStar: boolean): boolean {
    const { query, isLegacy } = this;
    const isParameter = query[start] === '$';
    const quotedEnd = isLegacy ? start : this.endOfQuoted(start);
    const numberEnd = this.endOf(isLegacy ? LEGACY_NUMBER : NUMBER, start);
    const termEnd = this.endOfTerm(isParameter ? start + 1 : start);
    const end = Math.max(quotedEnd, numberEnd, termEnd);
    if (end === (isParameter ? start + 1 : start) || (isParameter && isLegacy && followsStar)) return false;
    const isQuoted = quotedEnd > start;
    const text = isQuoted
      ? query.slice(start + 1, end - 1)
      : query.slice(isParameter ? start + 1 : start, end);
    if (text === '') return !followsStar && this.add('term', text, end);
    const hasStar = query[end] === '*' && !(isParameter && isLegacy);
    if (hasStar) return this.add(followsStar ? 'infix' : 'prefix', text, end + 1, isParameter);
    if (followsStar) return this.add('suffix', text, end, isParameter);
    if (isQuoted || isParameter) return this.add(isQuoted ? 'quoted' : 'parameter', text, end);
    return this.add(end === numberEnd ? 'number' : 'term', text, end);
  }

  private readPattern(start: number): boolean {
    const { query } = this;
    const end = query[start] === 'w' && !this.isLegacy ? this.endOfQuoted(start + 1) : start;
    if (end <= start + "w''".length) return false;
    const isParameter = query[start + 2] === '$';
    return this.add('pattern', query.slice(start + (isParameter ? 3 : 2), end - 1), end, isParameter);
  }

  private readField(start: number): boolean {
    const end = this.endOfTerm(start + 1);
    if (end === start + 1) return false;
    this.add('field', this.query.slice(start + 1, end), end);
    const comparisonEnd = this.isLegacy ? end : this.endOf(COMPARISON, end);
    return (
      comparisonEnd === end ||
      this.add('comparison', this.query.slice(end, comparisonEnd).trim(), comparisonEnd)
    );
  }

  private endOf(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.test(this.query) ? pattern.lastIndex : start;
  }

  private endOfTerm(start: number): number {
    const { query } = this;
    let at = start;
    while (at < query.length) {
      const byte = query.charCodeAt(at);
      if (IS_IN_TERM[byte]) at++;
      else if (byte === BACKSLASH && IS_ESCAPABLE[query.charCodeAt(at + 1)]) at += 2;
      else break;
    }
    return at;
  }

  private endOfQuoted(start: number): number {
    const { query } = this;
    const quote = query[start];
    if ((quote !== '"' && quote !== "'") || this.unclosed.includes(quote)) return start;
    for (let at = start + 1; at < query.length; at += query.charCodeAt(at) === BACKSLASH ? 2 : 1)
      if (query[at] === quote) return at + 1;
    this.unclosed += quote;
    return start;
  }

  private addMark(mark: Mark): true {
    return this.add(mark, this.lastText, this.at + mark.length);
  }

  private add(kind: TokenKind, text: string, end: number, isParameter = false): true {
    this.tokens.push({ kind, text, offset: this.at, isParameter });
    this.lastText = text;
    this.at = end;
    return true;
  }
}
