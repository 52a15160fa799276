import { ReplyError } from '../../../../base/errors';
import type { Random } from '../../../../base/random';
import { Args } from '../../../../resp/args';
import { isList, type Value } from '../../expressions/value';
import { Words } from '../../words';
import type { Columns } from '../columns';
import type { Meter } from '../meter';
import { type Reduction, withoutAt } from '../plan';
import type { Row } from '../row';

/** One reducer's state for one group. */
export interface Accumulator {
  add(row: Row): void;
  result(): Value;
}

/** Starts on a new group. */
export type Reducer = () => Accumulator;

export type Reducers = Readonly<Record<string, (call: ReducerCall) => Reducer>>;

/** The rows that come to a GROUPBY. */
export interface ReducerInput {
  readonly columns: Columns;
  readonly meter: Meter;
  readonly random: Random;
  /** Undefined if the rows cannot have the property. */
  slotOf(name: string): number | undefined;
}

/** A REDUCE clause that is being read. */
export class ReducerCall {
  readonly name: string;
  readonly words: Words;

  private readonly count: number;

  constructor(
    { reducer, args }: Reduction,
    readonly input: ReducerInput,
  ) {
    this.name = reducer;
    this.words = new Words(Args.of(args), 0);
    this.count = args.length;
  }

  /** Reads a property's name, and returns its slot. */
  property(): number {
    if (this.words.isAtEnd) throw new ReplyError(`Missing arguments for ${this.name}`);
    return this.slotOf(withoutAt(this.words.text(this.name)));
  }

  slotOf(name: string): number {
    const slot = this.input.slotOf(name);
    if (slot === undefined)
      throw new ReplyError(`Property is not present in document or pipeline: \`${name}\``);
    return slot;
  }

  expectEnd(): void {
    const { words, name } = this;
    if (words.isAtEnd) return;
    const position = this.count - words.remaining;
    throw new ReplyError(`Unknown argument \`${words.text(name)}\` at position ${position} for ${name}`);
  }
}

/** For the reducers that take a list as so many values. */
export function elementsOf(value: Value | undefined): readonly Value[] {
  if (value === undefined) return [];
  return isList(value) ? value : [value];
}
