import { ReplyError } from '../../../base/errors';

export type TokenKind = 'number' | 'string' | 'property' | 'symbol' | 'operator' | 'end';

const ESCAPABLE = '[!-/:-@[-`{-~ \\t-\\r]';
const ESCAPE = new RegExp(`\\\\(${ESCAPABLE})`, 'g');

/** A sign belongs to the number that follows it, as in Redis, so `@x-1` is no subtraction. */
const PATTERNS: readonly (readonly [TokenKind, RegExp])[] = [
  ['number', /[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|[+-]inf|inf(?!\w)/y],
  ['property', new RegExp(`@(?:[\\w\\x80-\\xff]|\\\\${ESCAPABLE})+`, 'y')],
  ['symbol', /[a-zA-Z]\w*/y],
  ['operator', /[=!<>]=|&&|\|\||[-+*/%^(),!<>]/y],
  ['string', /"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'/y],
];

/** Other characters that start no token are passed over, like spaces. */
const NEVER_SKIPPED = /["'\x80-\xff]/;

/** Reads an expression a token at a time. */
export class Tokens {
  kind: TokenKind = 'end';
  text = '';

  private offset = 0;
  private end = 0;
  /** Redis's errors quote the last token that was no operator. */
  private lastOperand = '';

  constructor(private readonly source: string) {
    this.advance();
  }

  /** Returns the text of the token that it leaves. */
  advance(): string {
    const { source, text } = this;
    for (let at = this.end; at < source.length; at++) {
      if (this.matchAt(at)) return text;
      if (!NEVER_SKIPPED.test(source[at])) continue;
      this.offset = at;
      this.lastOperand = source[at];
      throw this.syntaxError();
    }
    this.kind = 'end';
    this.text = '';
    return text;
  }

  /** Takes the operator if it comes next. */
  accept(operator: string): boolean {
    if (this.text !== operator) return false;
    this.advance();
    return true;
  }

  expect(operator: string): void {
    if (!this.accept(operator)) throw this.syntaxError();
  }

  syntaxError(): ReplyError {
    return new ReplyError(`Syntax error at offset ${this.offset} near '${this.lastOperand}'`);
  }

  private matchAt(at: number): boolean {
    for (const [kind, pattern] of PATTERNS) {
      pattern.lastIndex = at;
      if (!pattern.test(this.source)) continue;
      this.kind = kind;
      this.offset = at;
      this.end = pattern.lastIndex;
      this.text = this.source.slice(at, this.end);
      if (kind !== 'operator') this.lastOperand = kind === 'property' ? this.text.slice(1) : this.text;
      return true;
    }
    return false;
  }
}

export function unquote(literal: string): string {
  return literal.slice(1, -1).replace(ESCAPE, '$1');
}
