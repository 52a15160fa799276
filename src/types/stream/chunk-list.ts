import { copyBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import type { Reclaimable } from '../../memory/reclaimer';
import { StreamId } from './id';

/** About what the JS objects of a group or consumer take. */
const NAMED_OBJECT_BYTES = 1024;

/** The memory of one stream: its entries, groups and consumers all count toward the same total. */
export class Account {
  bytes = 0;
  private objectBytes = 0;

  constructor(readonly memory: Memory) {}

  /** Counts the JS objects of a group or consumer that comes (1) or goes (-1), toward `maxmemory` too. */
  countNamed(name: Slice, sign: 1 | -1): void {
    this.charge(sign * (NAMED_OBJECT_BYTES + name.length));
  }

  releaseObjects(): void {
    // -0 would turn the allocator's counters into doubles, and make V8 recompile all that touches memory.
    if (this.objectBytes > 0) this.charge(-this.objectBytes);
  }

  private charge(bytes: number): void {
    this.bytes += bytes;
    this.objectBytes += bytes;
    this.memory.charge(bytes);
  }
}

/** The list has two numbers for each chunk: the rounded milliseconds of its ID, then its handle. */
const CELLS = 2;
const REFERENCE_BYTES = CELLS * 8;

/**
 * Slots in the order of the ID that each starts with, found by binary search. Adding at the end and removing at
 * either end take constant time. In the middle they move the list, which has one item for dozens of elements.
 *
 * Two lists can be twins, which share chunks. A shared chunk is not moved, must be unshared before it is changed,
 * and is freed by the last of the two to remove it.
 */
export class ChunkList implements Reclaimable {
  readonly memory: Memory;
  size = 0;
  bytes = 0;
  twin: ChunkList | undefined = undefined;
  private cells: number[] = [];
  /** How many cells at the front are of chunks that have been removed. */
  private head = 0;
  /** Where the last search ended. Readers mostly stay there, or follow the newest entries. */
  private recent = 0;

  constructor(private readonly account: Account) {
    this.memory = account.memory;
  }

  at(index: number): Handle {
    return this.cells[this.head + index * CELLS + 1] | 0;
  }

  /** The last chunk that starts at or before the ID, or else the first, whose own ID is never read. */
  indexFor(id: StreamId): number {
    const last = this.size - 1;
    if (last <= 0 || this.startsBy(last, id)) return Math.max(0, last);
    const { recent } = this;
    if (recent < last && this.startsBy(recent, id) && !this.startsBy(recent + 1, id)) return recent;
    let low = 0;
    let high = last - 1;
    while (low < high) {
      const probe = (low + high + 1) >> 1;
      if (this.startsBy(probe, id)) low = probe;
      else high = probe - 1;
    }
    this.recent = low;
    return low;
  }

  /** After the ID, the new chunk holds arbitrary bytes. */
  insert(index: number, id: StreamId, bytes: number): Handle {
    const chunk = this.memory.allocate(bytes);
    id.write(this.memory.block(chunk), offsetOf(chunk));
    // Most lists stay at one chunk, and `push` would reserve room for eight.
    if (this.cells.length === 0) this.cells = [id.roundedMs, chunk];
    else if (index === this.size) this.cells.push(id.roundedMs, chunk);
    else this.cells.splice(this.head + index * CELLS, 0, id.roundedMs, chunk);
    this.size++;
    this.count(this.memory.capacity(chunk) + REFERENCE_BYTES);
    return chunk;
  }

  resize(index: number, bytes: number, keepBytes: number): Handle {
    this.unshare(index);
    const before = this.memory.capacity(this.at(index));
    const chunk = this.memory.reallocate(this.at(index), bytes, keepBytes);
    this.put(index, chunk);
    this.count(this.memory.capacity(chunk) - before);
    return chunk;
  }

  remove(index: number): void {
    const { cells } = this;
    this.count(-this.memory.capacity(this.at(index)) - REFERENCE_BYTES);
    if (!this.isShared(index)) this.memory.free(this.at(index));
    this.size--;
    if (this.size === 0 && this.twin) this.twin = this.twin.twin = undefined;
    if (index === this.size) for (let i = 0; i < CELLS; i++) cells.pop();
    else if (index === 0) this.head += CELLS;
    else cells.splice(this.head + index * CELLS, CELLS);
    if (this.head > this.size * CELLS) {
      this.cells = cells.slice(this.head);
      this.head = 0;
    }
  }

  appendCopies(source: ChunkList): void {
    for (let i = 0; i < source.size; i++) {
      const original = source.at(i);
      this.copyChunk(original, this.insert(this.size, this.idOf(original), this.memory.capacity(original)));
    }
  }

  /** This list must be empty, and the source neither empty nor a twin. */
  becomeTwinOf(source: ChunkList): void {
    this.cells = source.cells.slice(source.head);
    this.size = source.size;
    this.count(source.bytes);
    this.twin = source;
    source.twin = this;
  }

  unshare(index: number): void {
    if (!this.isShared(index)) return;
    const copy = this.memory.allocate(this.memory.capacity(this.at(index)));
    this.copyChunk(this.at(index), copy);
    this.put(index, copy);
  }

  relocate(index: number): void {
    if (!this.isShared(index)) this.put(index, this.memory.relocate(this.at(index)));
  }

  dismantle(count: number): boolean {
    for (let left = count; left > 0 && this.size > 0; left--) this.remove(this.size - 1);
    return this.size === 0;
  }

  private isShared(index: number): boolean {
    const { twin } = this;
    return twin !== undefined && twin.at(twin.indexFor(this.idOf(this.at(index)))) === this.at(index);
  }

  private idOf(chunk: Handle): StreamId {
    return StreamId.read(this.memory.block(chunk), offsetOf(chunk));
  }

  private copyChunk(from: Handle, to: Handle): void {
    const { memory } = this;
    copyBytes(memory.block(from), offsetOf(from), memory.block(to), offsetOf(to), memory.capacity(from));
  }

  private count(bytes: number): void {
    this.bytes += bytes;
    this.account.bytes += bytes;
  }

  private put(index: number, chunk: Handle): void {
    this.cells[this.head + index * CELLS + 1] = chunk;
  }

  /** Only a tie in milliseconds needs the chunk itself, which is unlikely to be in the CPU's cache. */
  private startsBy(index: number, id: StreamId): boolean {
    if (index === 0) return true;
    const ms = this.cells[this.head + index * CELLS];
    if (ms !== id.roundedMs) return ms < id.roundedMs;
    const chunk = this.at(index);
    return id.compareAt(this.memory.block(chunk), offsetOf(chunk)) >= 0;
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
