import type { Memory } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Reclaimable } from '../../memory/reclaimer';

/** A collection too large to pack into its entry: one JS object, with its elements in `Memory`. */
export interface LargeValue extends Reclaimable {
  /** The memory that it holds, known in constant time. */
  readonly bytes: number;
  /** Names up to four addresses that a command is likely to read. Pass 1 may read what pass 0 named. */
  prefetch?(prefetcher: Prefetcher, pass: number): void;
  clone(): LargeValue;
  /**
   * Passes up to about a thousand of its handles through `memory.relocate`, from a cursor that starts at 0.
   * Returns the next cursor, or 0 at the end. The value may be changed between calls.
   */
  compact(cursor: number): number;
}

/** About what the JS objects of one large value take, besides its `bytes`. */
export const LARGE_VALUE_OBJECT_BYTES = 512;

/** Numbers the large values, so that an entry's bytes can refer to one. */
export class LargeValues {
  private readonly values: (LargeValue | undefined)[] = [];
  private readonly freeIds: number[] = [];

  constructor(private readonly memory: Memory) {}

  get count(): number {
    return this.values.length - this.freeIds.length;
  }

  add(value: LargeValue): number {
    this.memory.charge(LARGE_VALUE_OBJECT_BYTES);
    const id = this.freeIds.pop() ?? this.values.length;
    this.values[id] = value;
    return id;
  }

  get(id: number): LargeValue {
    return this.values[id] as LargeValue;
  }

  remove(id: number): LargeValue {
    const value = this.get(id);
    this.values[id] = undefined;
    this.freeIds.push(id);
    this.memory.charge(-LARGE_VALUE_OBJECT_BYTES);
    return value;
  }
}
