import { ReplyError } from '../../../../base/errors';
import { compareValues, plain, type Value } from '../../expressions/value';
import type { Meter } from '../meter';
import { bytesOf, type Identity, identityOf, type Row } from '../row';
import { Estimate } from './estimate';
import { type Accumulator, elementsOf, type ReducerInput, type Reducers } from './reducer';

const MAX_SAMPLE_SIZE = 1000;
/** What V8 takes for a `Map`, and for each of its entries. */
const MAP_BYTES = 192;
const MAP_ENTRY_BYTES = 64;

abstract class DistinctValues {
  protected readonly seen: Map<Identity, Value> = new Map();

  constructor(
    protected readonly slot: number,
    private readonly meter: Meter,
  ) {
    meter.hold(MAP_BYTES);
  }

  protected see(value: Value): void {
    const identity = identityOf(value);
    this.meter.spend(bytesOf(identity));
    if (this.seen.has(identity)) return;
    this.meter.hold(MAP_ENTRY_BYTES + bytesOf(value));
    this.seen.set(identity, value);
  }
}

class DistinctCount extends DistinctValues implements Accumulator {
  add(row: Row): void {
    const value = row.values[this.slot] ?? null;
    if (value !== null) this.see(value);
  }

  result(): number {
    return this.seen.size;
  }
}

class DistinctList extends DistinctValues implements Accumulator {
  add(row: Row): void {
    for (const element of elementsOf(row.values[this.slot])) this.see(element);
  }

  result(): Value {
    return [...this.seen.values()];
  }
}

interface Precedence {
  readonly slot: number;
  readonly sign: 1 | -1;
}

class FirstValue implements Accumulator {
  private value: Value = null;
  /** Undefined before the first row. */
  private rank: Value | undefined = undefined;

  constructor(
    private readonly slot: number,
    private readonly by: Precedence | undefined,
    private readonly meter: Meter,
  ) {}

  add(row: Row): void {
    const rank = (this.by && row.values[this.by.slot]) ?? null;
    if (!this.yieldsTo(rank)) return;
    this.meter.release(bytesOf(this.value) + bytesOf(this.rank));
    this.value = row.values[this.slot] ?? null;
    this.rank = rank;
    this.meter.hold(bytesOf(this.value) + bytesOf(rank));
  }

  result(): Value {
    return this.value;
  }

  /** A row with no rank comes last in either direction. */
  private yieldsTo(rank: Value): boolean {
    if (this.rank === undefined) return true;
    if (!this.by || plain(rank) === null) return false;
    return plain(this.rank) === null || this.by.sign * compareValues(rank, this.rank) < 0;
  }
}

/** A reservoir, in which each value is as likely to end up as any other. */
class Sample implements Accumulator {
  private readonly kept: Value[] = [];
  private seen = 0;

  constructor(
    private readonly slot: number,
    private readonly size: number,
    private readonly input: ReducerInput,
  ) {}

  add(row: Row): void {
    const { meter, random } = this.input;
    const value = row.values[this.slot];
    if (value === undefined) return;
    const place = ++this.seen <= this.size ? this.kept.length : random.below(this.seen);
    if (place >= this.size) return;
    if (place < this.kept.length) meter.release(bytesOf(this.kept[place]));
    meter.hold(bytesOf(value));
    this.kept[place] = value;
  }

  result(): Value {
    return this.kept;
  }
}

function ofProperty(Kind: new (slot: number, meter: Meter) => Accumulator): Reducers[string] {
  return (call) => {
    const slot = call.property();
    return () => new Kind(slot, call.input.meter);
  };
}

export const SELECTIONS: Reducers = {
  COUNT_DISTINCT: ofProperty(DistinctCount),
  COUNT_DISTINCTISH: ofProperty(Estimate),
  TOLIST: ofProperty(DistinctList),
  FIRST_VALUE(call) {
    const { words, input } = call;
    const slot = call.property();
    const by: Precedence | undefined = words.take('BY')
      ? { slot: call.property(), sign: !words.take('ASC') && words.take('DESC') ? -1 : 1 }
      : undefined;
    call.expectEnd();
    return () => new FirstValue(slot, by, input.meter);
  },
  RANDOM_SAMPLE(call) {
    const slot = call.property();
    const size = call.words.integer('<sample size>', 0);
    if (size > MAX_SAMPLE_SIZE) throw new ReplyError('Sample size too large');
    return () => new Sample(slot, size, call.input);
  },
};
