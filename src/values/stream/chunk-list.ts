import { copyBytes } from '../../base/block';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import type { Reclaimable } from '../../memory/reclaimer';
import type { StreamId } from './id';

/** The memory of one stream: its entries, groups and consumers all count toward the same total. */
export class Account {
  bytes = 0;

  constructor(readonly memory: Memory) {}
}

/** What a chunk costs in the list itself. */
const REFERENCE_BYTES = 8;

/**
 * Slots in the order of the ID that each starts with, found by binary search. Adding at the end and removing at
 * either end take constant time. In the middle they move the list, which has one handle for dozens of elements.
 */
export class ChunkList implements Reclaimable {
  readonly memory: Memory;
  private handles: Handle[] = [];
  /** How many handles at the front have been removed. */
  private head = 0;

  constructor(private readonly account: Account) {
    this.memory = account.memory;
  }

  get size(): number {
    return this.handles.length - this.head;
  }

  at(index: number): Handle {
    return this.handles[this.head + index];
  }

  /** The last chunk that starts at or before the ID, or else the first, whose own ID is never read. */
  indexFor(id: StreamId): number {
    let low = 0;
    let high = this.size - 1;
    // Readers mostly follow the newest entries, so the last chunk is tried first.
    for (let probe = high; low < high; probe = (low + high + 1) >>> 1) {
      const chunk = this.at(probe);
      if (id.compareAt(this.memory.block(chunk), offsetOf(chunk)) >= 0) low = probe;
      else high = probe - 1;
    }
    return low;
  }

  /** The new chunk holds arbitrary bytes; write its ID next. */
  insert(index: number, bytes: number): Handle {
    const chunk = this.memory.allocate(bytes);
    if (index === this.size) this.handles.push(chunk);
    else this.handles.splice(this.head + index, 0, chunk);
    this.account.bytes += this.memory.capacity(chunk) + REFERENCE_BYTES;
    return chunk;
  }

  resize(index: number, bytes: number, keepBytes: number): Handle {
    const before = this.memory.capacity(this.at(index));
    const chunk = this.memory.reallocate(this.at(index), bytes, keepBytes);
    this.handles[this.head + index] = chunk;
    this.account.bytes += this.memory.capacity(chunk) - before;
    return chunk;
  }

  remove(index: number): void {
    this.account.bytes -= this.memory.capacity(this.at(index)) + REFERENCE_BYTES;
    this.memory.free(this.at(index));
    if (index === this.size - 1) this.handles.pop();
    else if (index === 0) this.head++;
    else this.handles.splice(this.head + index, 1);
    if (this.head > this.size) {
      this.handles = this.handles.slice(this.head);
      this.head = 0;
    }
  }

  appendCopies(source: ChunkList): void {
    const { memory } = this;
    for (let i = 0; i < source.size; i++) {
      const original = source.at(i);
      const bytes = memory.capacity(original);
      const copy = this.insert(this.size, bytes);
      copyBytes(memory.block(original), offsetOf(original), memory.block(copy), offsetOf(copy), bytes);
    }
  }

  relocate(index: number): void {
    this.handles[this.head + index] = this.memory.relocate(this.at(index));
  }

  dismantle(count: number): boolean {
    for (let left = count; left > 0 && this.size > 0; left--) this.remove(this.size - 1);
    return this.size === 0;
  }
}

/** Frees several lists as one thing. */
export class Debris implements Reclaimable {
  constructor(private readonly lists: ChunkList[]) {}

  dismantle(count: number): boolean {
    const { lists } = this;
    for (let left = count; left > 0 && lists.length > 0; ) {
      const list = lists[lists.length - 1];
      const share = Math.min(left, list.size);
      if (list.dismantle(share)) lists.pop();
      left -= Math.max(1, share);
    }
    return lists.length === 0;
  }
}
