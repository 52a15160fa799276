import type { Slice } from '../base/slice';
import { NULL, offsetOf } from '../memory/memory';
import { MAX_RUN_ADDRESSES, Prefetcher } from '../memory/prefetcher';
import { Form, TIMED } from '../values/entry-layout';
import type { LargeValue } from '../values/large-values';
import type { Storage } from '../values/storage';
import type { KeyTable } from './key-table';

/** A smaller database stays in the cache by itself. */
export const MIN_KEYS_TO_WARM = 16_384;
const MIN_VALUES_TO_WARM = 1024;
/** For each of an entry's two deadlines, its heap node and that node's children. */
const HEAP_ADDRESSES = 4;

/** Gets a batch's keys into the CPU's cache, a level at a time: index slots, entries, then heap nodes. */
export class Warmer {
  count = 0;
  private readonly prefetcher: Prefetcher;
  private readonly hashes: Int32Array;
  private readonly handles: Int32Array;
  private hasWrites = false;

  constructor(
    private readonly storage: Storage,
    capacity: number,
  ) {
    this.prefetcher = new Prefetcher(storage.memory, capacity * Math.max(HEAP_ADDRESSES, MAX_RUN_ADDRESSES));
    this.hashes = new Int32Array(capacity);
    this.handles = new Int32Array(capacity);
  }

  add(key: Slice, isWrite: boolean): void {
    this.hashes[this.count++] = this.storage.hasher.of(key);
    this.hasWrites ||= isWrite;
  }

  run(table: KeyTable): void {
    const { hashes, handles, prefetcher, count } = this;
    for (let i = 0; i < count; i++) table.index.prefetch(hashes[i], prefetcher);
    prefetcher.run();
    for (let i = 0; i < count; i++) {
      const handle = table.index.find(hashes[i]);
      handles[i] = handle;
      if (handle !== NULL) prefetcher.addRun(handle, offsetOf(handle), this.storage.memory.capacity(handle));
    }
    prefetcher.run();
    if (this.storage.largeValues.count >= MIN_VALUES_TO_WARM) this.warmLargeValues(table);
    if (this.hasWrites && table.deadlines.size >= MIN_KEYS_TO_WARM) this.warmDeadlines(table);
    this.count = 0;
    this.hasWrites = false;
  }

  private warmLargeValues(table: KeyTable): void {
    const { handles, prefetcher, count } = this;
    const values: LargeValue[] = [];
    for (let i = 0; i < count; i++) {
      const entry = handles[i] === NULL ? undefined : table.open(handles[i]);
      if (entry?.form === Form.Large) values.push(entry.large);
    }
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < values.length; i++) values[i].prefetch?.(prefetcher, pass);
      prefetcher.run();
    }
  }

  private warmDeadlines({ deadlines }: KeyTable): void {
    const { handles, prefetcher, count } = this;
    for (let i = 0; i < count; i++) {
      const handle = handles[i];
      if (handle === NULL || !(this.storage.memory.block(handle).getUint8(offsetOf(handle)) & TIMED))
        continue;
      deadlines.prefetch(handle, prefetcher);
      deadlines.prefetch(-handle, prefetcher);
    }
    prefetcher.run();
  }
}
