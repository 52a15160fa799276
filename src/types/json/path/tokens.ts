import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { canonicalNumber } from '../text/numbers';
import { ensureUtf8, quoted } from '../text/strings';
import { Cursor } from './cursor';

/** Some commands answer a path that is not well formed as they do one that matches nothing. */
export class PathError extends ReplyError {}

/** Of brackets, parentheses and negations. */
const MAX_NESTING = 128;
const TOO_DEEP = new ReplyError(`ERR JSON path is nested more than ${MAX_NESTING} deep`);

const INTEGER = /-?(?:0|[1-9]\d*)/y;
const DECIMAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?/y;
const CONSTANT = /(?:true|false|null)\b/y;
/** A backslash goes only before the quote or another backslash. */
const STRING = /"[^"\\]*(?:\\["\\][^"\\]*)*"|'[^'\\]*(?:\\['\\][^'\\]*)*'/y;

/** The small things in a path. Spaces may come before each. */
export class Tokens extends Cursor {
  private nesting = 0;

  protected peek(): string | undefined {
    while (this.text[this.at] === ' ') this.at++;
    return this.text[this.at];
  }

  protected accept(word: string): boolean {
    return this.peek() === word[0] && this.skip(word);
  }

  protected expect(word: string): void {
    if (!this.accept(word)) throw this.failure(`'${word}'`);
  }

  protected token(token: RegExp): string | undefined {
    this.peek();
    return this.take(token);
  }

  protected integer(): number | undefined {
    const digits = this.token(INTEGER);
    return digits === undefined ? undefined : Number(digits);
  }

  /** As canonical text. */
  protected string(): string | undefined {
    const spelling = this.token(STRING);
    if (spelling === undefined) return undefined;
    if (/[\x80-\xff]/.test(spelling)) ensureUtf8(Slice.of(spelling));
    return quoted(spelling.slice(1, -1).replace(/\\(.)/g, '$1'));
  }

  /** A JSON value, as canonical text. */
  protected literal(): string | undefined {
    if (this.accept('[')) return `[${this.listUpTo(']', () => this.requiredLiteral())}]`;
    if (this.accept('{')) {
      const members = new Map(this.listUpTo('}', () => this.literalMember()));
      return `{${Array.from(members, ([name, value]) => `${name}:${value}`)}}`;
    }
    const decimal = this.token(DECIMAL);
    if (decimal === undefined) return this.string() ?? this.token(CONSTANT);
    return this.required(canonicalNumber(decimal === '-0' ? '0' : decimal), 'a smaller number');
  }

  /** Perhaps of nothing. */
  protected listUpTo<Item>(closing: string, read: () => Item): Item[] {
    const items: Item[] = [];
    if (this.accept(closing)) return items;
    this.nested(() => {
      do items.push(read());
      while (this.accept(','));
    });
    this.expect(closing);
    return items;
  }

  protected nested<Result>(read: () => Result): Result {
    if (++this.nesting > MAX_NESTING) throw TOO_DEEP;
    const result = read();
    this.nesting--;
    return result;
  }

  protected required<Found>(found: Found | undefined, expected: string): Found {
    if (found === undefined) throw this.failure(expected);
    return found;
  }

  protected failure(expected: string): PathError {
    const { text, at } = this;
    const shown = this.isAtEnd ? `${text} <<<<----` : `${text.slice(0, at)} ---->>>> ${text.slice(at)}`;
    return new PathError(
      `Error occurred on position ${at}, "${shown}", expected one of the following: ${expected}.`,
    );
  }

  private requiredLiteral(): string {
    return this.required(this.literal(), 'decimal, <string>, boolean_true, boolean_false, null');
  }

  private literalMember(): [name: string, value: string] {
    const name = this.required(this.string(), '<string>');
    this.expect(':');
    return [name, this.requiredLiteral()];
  }
}
