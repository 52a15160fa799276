import type { SampleCursor } from '../chunks/cursor';
import type { Samples } from '../chunks/samples';
import type { Sample, Time } from '../time';
import type { Range } from './range';

/**
 * The samples on either side of an empty bucket, in the range or outside it, that pass its filters and are not NaN.
 * It goes through the series once, beside the range, however many gaps there are.
 */
export class Neighbours {
  private readonly descends: boolean;
  private readonly cursor: SampleCursor;
  private behind: Sample | undefined;
  private ahead: Sample | undefined;

  constructor(samples: Samples, { from, to, descends, accepts }: Range) {
    this.descends = descends;
    this.behind = samples.numberBeside(descends ? to : from, !descends, accepts);
    this.cursor = samples.scan({
      from: descends ? 0 : from,
      to: descends ? to : Infinity,
      descends,
      accepts,
    });
    this.ahead = this.cursor.nextNumber();
  }

  get before(): Sample | undefined {
    return this.descends ? this.ahead : this.behind;
  }

  get after(): Sample | undefined {
    return this.descends ? this.behind : this.ahead;
  }

  /** The times must come in the range's order. */
  moveTo(time: Time): this {
    while (this.ahead && this.ahead.time < time !== this.descends) {
      this.behind = this.ahead;
      this.ahead = this.cursor.nextNumber();
    }
    return this;
  }
}
