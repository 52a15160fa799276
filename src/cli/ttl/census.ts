// Totals over any number of keys, in bounded memory.

import { Calendar } from './calendar';
import { Tally } from './tally';

/** Keys with further prefixes are counted together. */
const MAX_PREFIXES = 50_000;
const MAX_PREFIX_BYTES = 128;

/** One key, as a source has seen it. */
export interface Sighting {
  /** A byte string. */
  readonly key: string;
  readonly bytes: number;
  /** From the report's moment, so below 0 if it is due. Undefined for no deadline. */
  readonly ttlMs: number | undefined;
}

export class Group {
  readonly all: Tally = new Tally();
  readonly withoutTtl: Tally = new Tally();

  add({ bytes, ttlMs }: Sighting): void {
    this.all.add(1, bytes);
    if (ttlMs === undefined) this.withoutTtl.add(1, bytes);
  }

  merge({ all, withoutTtl }: Group): this {
    this.all.add(all.keys, all.bytes);
    this.withoutTtl.add(withoutTtl.keys, withoutTtl.bytes);
    return this;
  }
}

export class Census {
  readonly total: Group = new Group();
  /** By byte string. Keys with no separator are under the empty one. */
  readonly byPrefix = new Map<string, Group>();
  readonly overflow: Group = new Group();
  readonly calendar: Calendar = new Calendar();

  /** A prefix runs through the `depth`th separator, or through the last if there are fewer. */
  constructor(
    private readonly separator: string,
    private readonly depth: number,
  ) {}

  add(sighting: Sighting): void {
    this.total.add(sighting);
    this.groupOf(this.prefixOf(sighting.key)).add(sighting);
    if (sighting.ttlMs !== undefined) this.calendar.add(sighting.ttlMs, sighting.bytes);
  }

  private prefixOf(key: string): string {
    let end = 0;
    for (let level = 0; level < this.depth; level++) {
      const at = key.indexOf(this.separator, end);
      if (at < 0) break;
      end = at + this.separator.length;
    }
    return key.slice(0, Math.min(end, MAX_PREFIX_BYTES));
  }

  private groupOf(prefix: string): Group {
    const known = this.byPrefix.get(prefix);
    if (known || this.byPrefix.size === MAX_PREFIXES) return known ?? this.overflow;
    const group = new Group();
    // Through bytes, since a substring would keep its whole key alive.
    this.byPrefix.set(Buffer.from(prefix, 'latin1').toString('latin1'), group);
    return group;
  }
}
