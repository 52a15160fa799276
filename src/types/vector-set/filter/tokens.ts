import { ReplyError } from '../../../base/errors';
import { OPERATORS, type Operator } from './operators';
import { type FilterValue, LiteralTuple } from './values';

export type Token =
  | { readonly kind: 'value'; readonly value: FilterValue }
  | { readonly kind: 'field'; readonly name: string }
  | { readonly kind: 'operator'; readonly operator: Operator }
  | { readonly kind: '(' }
  | { readonly kind: ')' };

const SPACE = /[ \t-\r]*/y;
const NUMBER = /[-\d][\d.eE]*/y;
const FIELD = /\.(?:[\w-]+|$)/y;
const OPERATOR = /\*\*|[<>!=]=|&&|\|\||and|or|not|in|[-+*/%<>!]/y;
const NULL = /null(?![A-Za-z])/y;
/** An error is shown from the end of an unknown word. */
const WORD = /[-A-Za-z+*/%!()<>=|&]*/y;

/** It shows the whole expression if nothing is left from there. */
export function syntaxError(text: string, at = 0): ReplyError {
  return new ReplyError(`ERR syntax error in FILTER expression near: ${text.slice(at) || text}`);
}

export class Tokenizer {
  private at = 0;
  private hasOperand = false;

  constructor(private readonly text: string) {}

  /** Undefined at the end. */
  next(): Token | undefined {
    this.take(SPACE);
    if (this.at === this.text.length) return undefined;
    const token = this.readToken();
    this.hasOperand = token.kind !== 'operator' && token.kind !== '(';
    return token;
  }

  private readToken(): Token {
    const first = this.text[this.at];
    if (first === '(' || first === ')') {
      this.at++;
      return { kind: first };
    }
    const isNegative = first === '-' && !this.hasOperand && /\d/.test(this.text.charAt(this.at + 1));
    if (isNegative || /[\d'"]/.test(first)) return { kind: 'value', value: this.readScalar() };
    if (this.skip('[')) return { kind: 'value', value: this.readTuple() };
    if (this.take(NULL)) return { kind: 'value', value: null };
    const field = this.take(FIELD);
    if (field) return { kind: 'field', name: field.slice(1) };
    const operator = this.take(OPERATOR);
    if (operator) return { kind: 'operator', operator: OPERATORS[operator] };
    this.take(WORD);
    return this.fail();
  }

  private readScalar(): number | string {
    const first = this.text[this.at];
    if (first === '"' || first === "'") return this.readString(first);
    const number = Number(this.take(NUMBER) || NaN);
    return Number.isNaN(number) ? this.fail() : number;
  }

  /** As in Redis, a backslash keeps a quote from ending the string, and stays in it. */
  private readString(quote: string): string {
    const { text } = this;
    const start = ++this.at;
    while (this.at < text.length && text[this.at] !== quote) this.at += text[this.at] === '\\' ? 2 : 1;
    return this.skip(quote) ? text.slice(start, this.at - 1) : this.fail();
  }

  private readTuple(): LiteralTuple {
    const items: (number | string)[] = [];
    for (this.take(SPACE); !this.skip(']'); this.take(SPACE)) {
      items.push(this.readScalar());
      this.take(SPACE);
      if (!this.skip(',') && this.text[this.at] !== ']') this.fail();
    }
    return new LiteralTuple(items);
  }

  private skip(character: string): boolean {
    if (this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }

  /** Empty if it does not match here. */
  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const [match] = pattern.exec(this.text) ?? [''];
    this.at += match.length;
    return match;
  }

  private fail(): never {
    throw syntaxError(this.text, this.at);
  }
}
