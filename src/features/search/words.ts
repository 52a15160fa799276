import { ReplyError } from '../../base/errors';
import { parseDouble } from '../../base/numbers/double';
import type { Args } from '../../resp/args';

export const Fault = {
  Missing: 'Expected an argument, but none provided',
  Malformed: 'Could not convert argument to expected type',
  OutOfBounds: 'Value is outside acceptable bounds',
  Unknown: 'Unknown argument',
} as const;

export function badArguments(what: string, fault: string): ReplyError {
  return new ReplyError(`Bad arguments for ${what}: ${fault}`);
}

/** What an error is to call a word, or the error itself. */
type What = string | ReplyError;

function refuse(what: What, fault: string): never {
  throw typeof what === 'string' ? badArguments(what, fault) : what;
}

/** Reads a request from left to right. Text is in byte strings. */
export class Words {
  constructor(
    private readonly args: Args,
    public at: number,
    private readonly end: number = args.count,
  ) {}

  get remaining(): number {
    return this.end - this.at;
  }

  get isAtEnd(): boolean {
    return this.at >= this.end;
  }

  /** Of the whole request. */
  get bytes(): number {
    return this.args.byteLength;
  }

  /** The next word, which stays the next. Empty at the end. */
  peek(): string {
    return this.isAtEnd ? '' : this.args.text(this.at);
  }

  /** Steps over the next word if it is this upper-case one, in any letter case. */
  take(word: string): boolean {
    const isNext = !this.isAtEnd && this.args.is(this.at, word);
    if (isNext) this.at++;
    return isNext;
  }

  /** Runs the table's entry for the next word, after stepping over it. Returns whether there was one. */
  dispatch<Target>(table: OptionTable<Target>, target: Target): boolean {
    const word = this.peek().toUpperCase();
    if (!Object.hasOwn(table, word)) return false;
    this.at++;
    table[word](target, this, word);
    return true;
  }

  text(what: What = 'argument'): string {
    return this.isAtEnd ? refuse(what, Fault.Missing) : this.args.text(this.at++);
  }

  double(what: What, min = -Infinity): number {
    if (this.isAtEnd) refuse(what, Fault.Missing);
    const value = parseDouble(this.args.bytes(this.at++));
    if (Number.isNaN(value)) refuse(what, Fault.Malformed);
    return value < min ? refuse(what, Fault.OutOfBounds) : value;
  }

  integer(what: What, min = 0, max = Infinity): number {
    const value = this.double(what);
    if (!Number.isInteger(value)) refuse(what, Fault.Malformed);
    return value < min || value > max ? refuse(what, Fault.OutOfBounds) : value;
  }

  /** A count, and then that many words. */
  group(what: What): Words {
    const count = this.integer(what);
    if (count > this.remaining) refuse(what, Fault.Missing);
    this.at += count;
    return new Words(this.args, this.at - count, this.at);
  }

  list(what: What): string[] {
    return this.group(what).rest();
  }

  rest(): string[] {
    const words = this.args.range(this.at, this.end).map(String);
    this.at = this.end;
    return words;
  }
}

/** By each option's upper-case name, what reads the words after it. */
export type OptionTable<Target> = Readonly<
  Record<string, (target: Target, words: Words, name: string) => void>
>;

/** An option that has no value. */
export function setting<Target>(values: Partial<Target>): (target: Target) => void {
  return (target) => Object.assign(target as object, values);
}
