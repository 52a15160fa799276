import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { readSlot } from '../control/arguments';
import { SLOT_COUNT } from '../slots';
import type { SlotRange } from '../topology/topology';

/** The slots of one migration. */
export class SlotRanges {
  /** In order, and none next to another. */
  readonly ranges: readonly SlotRange[];
  /** In order. */
  readonly slots: ReadonlySet<number>;

  /** Throws a `ReplyError` for a range that runs backwards, or overlaps another. */
  constructor(given: readonly SlotRange[]) {
    const [ranges, slots] = [[] as SlotRange[], new Set<number>()];
    for (const [first, last] of given.toSorted(([a], [b]) => a - b)) {
      if (first > last)
        throw new ReplyError(`ERR start slot number ${first} is greater than end slot number ${last}`);
      if (slots.has(first)) throw new ReplyError(`ERR Slot ${first} specified multiple times`);
      for (let slot = first; slot <= last; slot++) slots.add(slot);
      const previous = ranges.at(-1);
      if (previous?.[1] === first - 1) previous[1] = last;
      else ranges.push([first, last]);
    }
    this.ranges = ranges;
    this.slots = slots;
  }

  /** From pairs of words that go on to the end. */
  static read(args: Args, from: number): SlotRanges {
    const ranges: SlotRange[] = [];
    for (let i = from; i < args.count; i += 2) ranges.push([readSlot(args, i), readSlot(args, i + 1)]);
    if (ranges.length >= SLOT_COUNT)
      throw new ReplyError(`ERR invalid number of slot ranges: ${ranges.length}`);
    return new SlotRanges(ranges);
  }

  /** Takes what `toString` gives. */
  static parse(text: string): SlotRanges | undefined {
    const ranges = text.split(' ').map((range) => /^(\d+)-(\d+)$/.exec(range)?.slice(1).map(Number));
    const isSound = ranges.every(
      (range, i) =>
        range && range[0] <= range[1] && range[1] < SLOT_COUNT && range[0] > (ranges[i - 1]?.[1] ?? -1),
    );
    return isSound ? new SlotRanges(ranges as SlotRange[]) : undefined;
  }

  /** As in "0-99 200-200". */
  toString(): string {
    return this.ranges.map((range) => range.join('-')).join(' ');
  }
}
