import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Cursor } from './cursor';
import type { Wanted } from './run';

/** The two ways to hold a list's runs. If memory runs out in any method, the store is still well formed. */
export interface RunStore {
  readonly size: number;
  /** What the elements would take as a single run. */
  readonly runBytes: number;
  /** The place before an element, in that element's run; or for `size`, the end of the last run. */
  seek(index: number): Cursor;
  /** Like `seek`, in a run that is fit to grow by this many bytes. */
  seekRoom(index: number, bytes: number): Cursor;
  /**
   * At `at` in a run, turns `removed` bytes into `inserted` arbitrary ones, which make `change` more elements.
   * Returns where those start in the run's block, which may be a new one.
   */
  splice(run: number, at: number, removed: number, inserted: number, change: number): number;
  blockOf(run: number): Block;
  push(atHead: boolean, element: Slice): void;
  peek(atHead: boolean, digitBlock: Block): Slice;
  pop(atHead: boolean): void;
  /** Drops the whole runs among `count` elements that start at a run's start, and returns their element count. */
  dropRuns(run: number, count: number): number;
  /** Removes the equal elements from one index up to, not including, another. */
  removeEqual(from: number, to: number, unwanted: Wanted): void;
}
