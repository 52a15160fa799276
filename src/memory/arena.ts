import { Block } from '../base/bytes/block';

export const GRANULE_BITS = 14;
/** Pages start and end at multiples of this. */
export const GRANULE_BYTES: number = 1 << GRANULE_BITS;
/** A prefetch may read this far past any slot's start without a check. */
export const OVERRUN_BYTES = 1024;

interface Run {
  start: number;
  end: number;
}

export function inGranules(bytes: number): number {
  return Math.ceil(bytes / GRANULE_BYTES) * GRANULE_BYTES;
}

/** One buffer that pages are cut from. It is resident as far as it has ever been used, and goes back whole. */
export class Arena {
  readonly block: Block;
  touchedBytes = 0;
  /** In pages. */
  takenBytes = 0;
  /** It gives no new pages. */
  isDraining = false;
  /** In order, and never adjacent. */
  private readonly gaps: Run[];

  constructor(
    readonly id: number,
    readonly size: number,
  ) {
    this.block = Block.allocate(size + OVERRUN_BYTES);
    // The very first address is NULL.
    this.gaps = [{ start: id === 0 ? GRANULE_BYTES : 0, end: size }];
  }

  /** The offset of the first gap that fits, which keeps the far end untouched. `length` is in whole granules. */
  take(length: number): number | undefined {
    const at = this.gaps.findIndex(({ start, end }) => end - start >= length);
    if (at < 0) return undefined;
    const gap = this.gaps[at];
    gap.start += length;
    this.takenBytes += length;
    this.touchedBytes = Math.max(this.touchedBytes, gap.start);
    if (gap.start === gap.end) this.gaps.splice(at, 1);
    return gap.start - length;
  }

  give(offset: number, length: number): void {
    const { gaps } = this;
    const freed = { start: offset, end: offset + length };
    let at = gaps.findLastIndex(({ start }) => start < freed.start) + 1;
    if (gaps[at]?.start === freed.end) freed.end = gaps.splice(at, 1)[0].end;
    if (gaps[at - 1]?.end === freed.start) freed.start = gaps.splice(--at, 1)[0].start;
    gaps.splice(at, 0, freed);
    this.takenBytes -= length;
  }
}
