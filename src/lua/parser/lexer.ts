// Lua 5.1's tokens. Most scripts are read by a process that has only just started, so the scanning is left to
// regular expressions, which are native code from their second use on.

import { SourceError } from '../errors';
import { toNumber } from '../numbers';

/** A keyword or a symbol is its own token. These are the others, as Lua's messages name them. */
export const NAME = '<name>';
export const NUMBER = '<number>';
export const STRING = '<string>';
export const END = '<eof>';

const KEYWORDS =
  'and break do else elseif end false for function if in local nil not or repeat return then true until while';
const SYMBOLS = '+ - * / % ^ # == ~= <= >= < > = ( ) { } ] ; : , . .. ...';
const FIXED_TOKENS = new Map(`${KEYWORDS} ${SYMBOLS}`.split(' ').map((token) => [token, token]));

/** After blanks: a name, a numeral, the start of a comment, or any other symbol. Only the end matches none. */
const LEXEME = /[ \t-\r]*(?:([a-z_]\w*)|(\.?\d[\d.]*(?:e[+-]?)?\w*)|(--|\.{1,3}|[=~<>]=|[^ \t-\r]))?/iy;
const LONG_BRACKET = /\[=*\[?/y;
const STRING_STOP = /["'\\\n]/g;
const DECIMAL_ESCAPE = /\d{1,3}/y;
/** C's hexadecimal numerals with a point or a signed exponent, which Lua's lexer splits. */
const HEX_FLOAT = /0x[\da-f]+(?:\.(?!\.[^.])[\da-f]*(?:p[+-]?\d+)?|p[+-]\d+)/iy;
const ESCAPES = 'abfnrtv';
const ESCAPED = '\x07\b\f\n\r\t\v';
const MAX_BYTE = 0xff;

export interface ReadOptions {
  /** Whether the text comes from a file, a dump or a primary; see `Lexer.object`. */
  readonly isStored?: boolean;
  /** Gets the count of tokens, escapes and converted line breaks after each one, and may throw. */
  readonly progress?: (count: number) => void;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export class Lexer {
  token = END;
  /** Of a name or a string, or a numeral's text. */
  value = '';
  number = NaN;
  /** Where the token ends, and where the one before it did. */
  line = 1;
  lastLine = 1;
  count = 0;
  private readonly text: string;
  private at = 0;
  private lineEnd: number;
  /** Where the last string started. */
  private start = 0;
  private readonly scanner = this.scan();

  constructor(
    text: string,
    private readonly options: ReadOptions,
  ) {
    this.text = text.includes('\r') ? this.withLineFeeds(text) : text;
    this.lineEnd = this.endOfLine(0);
    this.advance();
  }

  advance(): void {
    this.scanner.next();
  }

  /** Passes over the token if it is this one, and says whether it was. */
  takes(token: string): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  expect(token: string): void {
    if (this.token !== token) throw this.mistake(`'${token}' expected`);
    this.advance();
  }

  expectName(): string {
    const { value } = this;
    this.expect(NAME);
    return value;
  }

  expectClosing(token: string, opening: string, line: number): void {
    if (this.token !== token && line !== this.line)
      throw this.mistake(`'${token}' expected (to close '${opening}' at line ${line})`);
    this.expect(token);
  }

  mistake(message: string): SourceError {
    return new SourceError(this.line, this.near(message));
  }

  /**
   * Refuses text that Lua does not take although its meaning is clear. Stored libraries are let through: files of
   * Mayfly 0.2.0 can hold such text, and must open.
   */
  object(message: string): void {
    if (!this.options.isStored) throw new SourceError(this.line, message);
  }

  near(message: string): string {
    const { token, value } = this;
    if (token === '\0') return message;
    if (token === STRING) return quoting(message, this.shownString());
    if (token === NAME || token === NUMBER) return quoting(message, value);
    return quoting(message, token < ' ' || token === '\x7f' ? `char(${token.charCodeAt(0)})` : token);
  }

  /** A generator, which V8 optimises once: a method would be inlined into every rule of the grammar. */
  private *scan(): Generator<void> {
    for (;;) {
      LEXEME.lastIndex = this.at;
      const match = LEXEME.exec(this.text) as RegExpExecArray;
      this.moveTo(LEXEME.lastIndex);
      if (match[1] !== undefined) {
        this.value = match[1];
        this.token = FIXED_TOKENS.get(match[1]) ?? NAME;
      } else if (match[2] !== undefined) this.token = this.numeral(match[2]);
      else if (match[3] === undefined) this.token = END;
      else if (match[3] !== '--') this.token = FIXED_TOKENS.get(match[3]) ?? this.stringOr(match[3]);
      else {
        this.skipComment();
        continue;
      }
      this.options.progress?.(++this.count);
      yield;
      this.lastLine = this.line;
    }
  }

  /** Lua reads every kind of line break as a line feed, in long strings too. */
  private withLineFeeds(text: string): string {
    let converted = '';
    let done = 0;
    for (const found of text.matchAll(/\r\n?|\n\r/g)) {
      this.options.progress?.(++this.count);
      converted += `${text.slice(done, found.index)}\n`;
      done = found.index + found[0].length;
    }
    return converted + text.slice(done);
  }

  private shownString(): string {
    const { text, start, value } = this;
    const opening = matchAt(LONG_BRACKET, text, start)?.[0] ?? text[start];
    return opening + value + opening.replaceAll('[', ']');
  }

  private endOfLine(from: number): number {
    const end = this.text.indexOf('\n', from);
    return end < 0 ? this.text.length : end;
  }

  private moveTo(position: number): void {
    this.at = position;
    for (; this.lineEnd < position; this.line++) this.lineEnd = this.endOfLine(this.lineEnd + 1);
  }

  private failAt(position: number, message: string, shown: string): SourceError {
    this.moveTo(position);
    return new SourceError(this.line, quoting(message, shown));
  }

  private numeral(lexeme: string): string {
    const start = this.at - lexeme.length;
    this.value = (this.options.isStored && matchAt(HEX_FLOAT, this.text, start)?.[0]) || lexeme;
    this.at = start + this.value.length;
    const number = toNumber(this.value);
    if (number === undefined) throw this.failAt(this.at, 'malformed number', lexeme);
    this.number = number;
    return NUMBER;
  }

  private skipComment(): void {
    const opening = matchAt(LONG_BRACKET, this.text, this.at)?.[0];
    if (opening !== undefined && opening.length > 1 && opening.endsWith('[')) this.long(opening, 'comment');
    else this.at = this.lineEnd;
  }

  /** The string that starts with the symbol just read, if one does. */
  private stringOr(symbol: string): string {
    this.start = this.at - 1;
    if (symbol === '"' || symbol === "'") {
      this.value = this.quoted(symbol);
      return STRING;
    }
    const opening = matchAt(LONG_BRACKET, this.text, this.start)?.[0];
    if (opening === undefined || opening === '[') return symbol;
    if (!opening.endsWith('[')) throw this.failAt(this.at, 'invalid long string delimiter', opening);
    this.at = this.start;
    this.value = this.long(opening, 'string');
    return STRING;
  }

  private long(opening: string, what: 'string' | 'comment'): string {
    const { text } = this;
    const from = this.at + opening.length;
    const end = text.indexOf(opening.replaceAll('[', ']'), from);
    if (end < 0) throw this.failAt(text.length, `unfinished long ${what}`, END);
    this.moveTo(end + opening.length);
    return text.slice(text[from] === '\n' ? from + 1 : from, end);
  }

  private quoted(quote: string): string {
    const { text } = this;
    let value = '';
    for (;;) {
      const stop = matchAt(STRING_STOP, text, this.at);
      if (!stop) throw this.failAt(text.length, 'unfinished string', END);
      value += text.slice(this.at, stop.index);
      if (stop[0] === '\n') throw this.failAt(stop.index, 'unfinished string', quote + value);
      this.moveTo(stop.index + 1);
      if (stop[0] === quote) return value;
      this.options.progress?.(++this.count);
      value += stop[0] === '\\' ? this.escape(quote, value) : stop[0];
    }
  }

  private escape(quote: string, before: string): string {
    const digits = matchAt(DECIMAL_ESCAPE, this.text, this.at)?.[0];
    if (digits === undefined) {
      const letter = this.text.charAt(this.at);
      this.at += letter.length;
      return ESCAPED[ESCAPES.indexOf(letter)] ?? letter;
    }
    if (Number(digits) > MAX_BYTE) throw this.failAt(this.at, 'escape sequence too large', quote + before);
    this.at += digits.length;
    return String.fromCharCode(Number(digits));
  }
}

/** C shows a string up to its first NUL. */
function quoting(message: string, shown: string): string {
  return `${message} near '${shown.split('\0', 1)[0]}'`;
}
