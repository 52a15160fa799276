import { Summary } from '../summary';
import type { Time } from '../time';
import type { Aggregator } from '../vocabulary';
import type { Rows } from './range';

/** Goes through the rows of several series together, a timestamp at a time. */
export class Merge {
  time: Time = 0;
  /** A binary heap of the sources that stand at a row, by its time and then by their order. */
  private readonly heap: number[];
  private readonly times: Time[];

  constructor(
    private readonly sources: readonly Rows[],
    private readonly descends: boolean,
  ) {
    this.heap = [...sources.keys()].filter((index) => sources[index].next());
    this.times = sources.map(({ time }) => time);
    for (let position = this.heap.length >>> 1; position-- > 0; ) this.sink(position);
  }

  /** Goes to the next timestamp, if there is one, and hands over each source that has a row for it, in order. */
  next(visit: (rows: Rows, index: number) => void): boolean {
    const { heap, times, sources } = this;
    if (heap.length === 0) return false;
    const time = times[heap[0]];
    this.time = time;
    while (heap.length > 0 && times[heap[0]] === time) {
      const index = heap[0];
      const rows = sources[index];
      visit(rows, index);
      if (rows.next()) times[index] = rows.time;
      else {
        heap[0] = heap[heap.length - 1];
        heap.pop();
      }
      if (heap.length > 1) this.sink(0);
    }
    return true;
  }

  private precedes(a: number, b: number): boolean {
    const { times } = this;
    return times[a] === times[b] ? a < b : times[a] < times[b] !== this.descends;
  }

  private sink(from: number): void {
    const { heap } = this;
    const index = heap[from];
    let position = from;
    for (let child = 2 * position + 1; child < heap.length; child = 2 * position + 1) {
      if (child + 1 < heap.length && this.precedes(heap[child + 1], heap[child])) child++;
      if (!this.precedes(heap[child], index)) break;
      heap[position] = heap[child];
      position = child;
    }
    heap[position] = index;
  }
}

/** For each timestamp of a group of series, one value that stands for theirs. */
export class Reduction implements Rows {
  readonly width = 1;
  private readonly merge: Merge;
  private readonly summary = new Summary(false);

  constructor(
    sources: readonly Rows[],
    descends: boolean,
    private readonly reducer: Aggregator,
  ) {
    this.merge = new Merge(sources, descends);
  }

  get time(): Time {
    return this.merge.time;
  }

  next(): boolean {
    this.summary.restart(0);
    return this.merge.next(this.include);
  }

  valueAt(): number {
    const { summary, reducer } = this;
    return summary.count === 0 && reducer === 'sum' ? NaN : summary.result(reducer);
  }

  private readonly include = (rows: Rows): void => this.summary.add(0, rows.valueAt(0));
}
