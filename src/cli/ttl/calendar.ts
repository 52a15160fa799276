// When keys fall due. Near times are kept finer than far ones, which bounds the memory.

import { Tally } from './tally';

export const SECOND = 1000;
export const MINUTE: number = 60 * SECOND;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;
const FARTHEST_MS = 3650 * DAY;

const BARS = 24;
/** The bars cover at least this share of the keys, so that a few far ones cannot squash the rest into one. */
const CHARTED_SHARE = 0.9;
/** A chart of any of these has bars that no cell straddles. */
const BAR_WIDTHS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90].map((count) => count * DAY),
].sort((a, b) => a - b);

/** The keys that fall due from one time up to another. `toMs` is null for no end. */
export interface Span {
  readonly fromMs: number;
  readonly toMs: number | null;
  readonly keys: number;
  readonly bytes: number;
}

function cellWidthAt(ttlMs: number): number {
  if (ttlMs < 2 * DAY) return SECOND;
  return ttlMs < 60 * DAY ? MINUTE : HOUR;
}

export class Calendar {
  readonly overdue: Tally = new Tally();
  /** By the time that each starts at. */
  private readonly cells = new Map<number, Tally>();

  add(ttlMs: number, bytes: number): void {
    (ttlMs < 0 ? this.overdue : this.cellAt(Math.min(ttlMs, FARTHEST_MS))).add(1, bytes);
  }

  /** Of equal width, and then one for all that is later, if anything is. */
  get bars(): Span[] {
    const cells = [...this.cells].sort(([a], [b]) => a - b);
    if (cells.length === 0) return [];
    let left = CHARTED_SHARE * cells.reduce((sum, [, { keys }]) => sum + keys, 0);
    const [reach] = cells.find(([, { keys }]) => {
      left -= keys;
      return left <= 0;
    }) as [number, Tally];
    const width = BAR_WIDTHS.find((it) => it * BARS > reach) ?? BAR_WIDTHS[BAR_WIDTHS.length - 1];
    const bars: Tally[] = [];
    for (const [start, { keys, bytes }] of cells) {
      const index = Math.min(Math.floor(start / width), BARS);
      while (bars.length <= index) bars.push(new Tally());
      bars[index].add(keys, bytes);
    }
    return bars.map((bar, i) => ({ fromMs: i * width, toMs: i === BARS ? null : (i + 1) * width, ...bar }));
  }

  /** The cell with the most keys: a second within two days, and a minute or an hour beyond. */
  get peak(): Span | null {
    let peak: Span | null = null;
    for (const [fromMs, cell] of this.cells) {
      if (fromMs === FARTHEST_MS || (peak && (cell.keys - peak.keys || peak.fromMs - fromMs) < 0)) continue;
      peak = { fromMs, toMs: fromMs + cellWidthAt(fromMs), ...cell };
    }
    return peak;
  }

  private cellAt(ttlMs: number): Tally {
    const start = ttlMs - (ttlMs % cellWidthAt(ttlMs));
    const cell = this.cells.get(start) ?? new Tally();
    this.cells.set(start, cell);
    return cell;
  }
}
