import { ReplyError } from '../../../../base/errors';
import { toNumber } from '../../expressions/value';
import type { Meter } from '../meter';
import type { Row } from '../row';
import { type Accumulator, elementsOf, type Reducer, type ReducerCall, type Reducers } from './reducer';

const MAX_RESOLUTION = 1000;
/** A double, and the room that an array keeps for growing. */
const NUMBER_BYTES = 12;

class Count implements Accumulator {
  private count = 0;

  add(): void {
    this.count++;
  }

  result(): number {
    return this.count;
  }
}

/** What is no number is left out. */
class Summary implements Accumulator {
  count = 0;
  sum = 0;
  min: number = Infinity;
  max: number = -Infinity;

  constructor(
    private readonly slot: number,
    private readonly pick: (summary: Summary) => number,
  ) {}

  add(row: Row): void {
    const number = toNumber(row.values[this.slot]);
    if (number === undefined) return;
    this.count++;
    this.sum += number;
    if (number < this.min) this.min = number;
    if (number > this.max) this.max = number;
  }

  result(): number {
    return this.pick(this);
  }
}

function summarizing(pick: (summary: Summary) => number): (call: ReducerCall) => Reducer {
  return (call) => {
    const slot = call.property();
    return () => new Summary(slot, pick);
  };
}

/** Of a sample, by Welford's method. */
class Deviation implements Accumulator {
  private count = 0;
  private mean = 0;
  private squares = 0;

  constructor(private readonly slot: number) {}

  add(row: Row): void {
    for (const element of elementsOf(row.values[this.slot])) {
      const number = toNumber(element);
      if (number === undefined) continue;
      const step = number - this.mean;
      this.mean += step / ++this.count;
      this.squares += step * (number - this.mean);
    }
  }

  result(): number {
    return this.count > 1 ? Math.sqrt(this.squares / (this.count - 1)) : 0;
  }
}

/** The exact one by nearest rank, which Redis estimates to within a percent. */
class Quantile implements Accumulator {
  private readonly numbers: number[] = [];

  constructor(
    private readonly slot: number,
    private readonly share: number,
    private readonly meter: Meter,
  ) {}

  add(row: Row): void {
    for (const element of elementsOf(row.values[this.slot])) {
      const number = toNumber(element);
      if (number === undefined) continue;
      this.meter.hold(NUMBER_BYTES);
      this.numbers.push(number);
    }
  }

  result(): number {
    const { numbers, share } = this;
    this.meter.spend(numbers.length * NUMBER_BYTES);
    return Float64Array.from(numbers).sort()[Math.max(0, Math.ceil(share * numbers.length) - 1)] ?? NaN;
  }
}

export const STATISTICS: Reducers = {
  COUNT({ words }) {
    if (!words.isAtEnd) throw new ReplyError('Count accepts 0 values only');
    return () => new Count();
  },
  SUM: summarizing(({ count, sum }) => (count > 0 ? sum : NaN)),
  AVG: summarizing(({ count, sum }) => sum / count),
  MIN: summarizing(({ min }) => min),
  MAX: summarizing(({ max }) => max),
  STDDEV(call) {
    const slot = call.property();
    return () => new Deviation(slot);
  },
  QUANTILE(call) {
    const { words, input } = call;
    const slot = call.property();
    const share = words.double(call.name);
    if (share < 0 || share > 1) throw new ReplyError('Percentage must be between 0.0 and 1.0');
    const resolution = words.isAtEnd ? MAX_RESOLUTION : words.integer('<resolution>', 0);
    if (resolution < 1 || resolution > MAX_RESOLUTION) throw new ReplyError('Invalid resolution');
    call.expectEnd();
    return () => new Quantile(slot, share, input.meter);
  },
};
