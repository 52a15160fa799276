// An indexed 8-ary min-heap of deadlines, stored in chunks so that it grows and shrinks without a pause.
//
// A member is the handle of a slot that keeps the member's position in the heap, so changing or removing a
// deadline needs no search and leaves nothing stale.

import { type Handle, type Memory, NULL, offsetOf, VISIT_EFFORT } from './memory';
import type { Prefetcher } from './prefetcher';

export const NO_DEADLINE: number = Infinity;
/** The position of a member that is not in the heap. */
export const UNSCHEDULED = 0;

const ARITY = 8;
/** With the root here, each group of siblings starts at a multiple of 8 and never straddles two chunks. */
const ROOT = ARITY - 1;
const NODE_BYTES = 12;
const MEMBER_AT = 8;
const CHUNK_BITS = 12;
const CHUNK_NODES = 1 << CHUNK_BITS;
const FIRST_CHUNK_NODES = 16;

function parentOf(position: number): number {
  return (position >>> 3) + ROOT - 1;
}

function firstChildOf(position: number): number {
  return (position - ROOT + 1) * ARITY;
}

function nodeAt(chunk: Handle, position: number): number {
  return offsetOf(chunk) + (position & (CHUNK_NODES - 1)) * NODE_BYTES;
}

export class DeadlineHeap {
  /** The root's deadline. While it is not due nothing is, which spares most accesses their lazy check. */
  earliest: number = NO_DEADLINE;
  private end = ROOT;
  private capacity = 0;
  private readonly chunks: Handle[] = [];

  constructor(
    private readonly memory: Memory,
    private readonly positionAt: number,
  ) {}

  get size(): number {
    return this.end - ROOT;
  }

  get bytes(): number {
    return this.capacity * NODE_BYTES;
  }

  /** The member with the earliest deadline. The heap must not be empty. */
  get first(): number {
    return this.memberAt(ROOT);
  }

  /** The members in no order, for an index below `size`. */
  nth(index: number): number {
    return this.memberAt(ROOT + index);
  }

  nthDeadline(index: number): number {
    return this.deadlineAt(ROOT + index);
  }

  /** Index 0 has the earliest deadline, and no child has an earlier one than its parent. */
  forEachChild(index: number, visit: (index: number) => void): void {
    const first = firstChildOf(ROOT + index);
    for (let child = first; child < Math.min(first + ARITY, this.end); child++) visit(child - ROOT);
  }

  has(member: Handle): boolean {
    return this.positionOf(member) !== UNSCHEDULED;
  }

  deadlineOf(member: Handle): number {
    const position = this.positionOf(member);
    return position === UNSCHEDULED ? NO_DEADLINE : this.deadlineAt(position);
  }

  /** Asks for the nodes that changing the member's deadline will read. */
  prefetch(member: Handle, prefetcher: Prefetcher): void {
    const position = this.positionOf(member);
    if (position === UNSCHEDULED) return;
    this.prefetchNode(position, prefetcher);
    if (firstChildOf(position) < this.end) this.prefetchNode(firstChildOf(position), prefetcher);
  }

  /** Adds the member or changes its deadline; NO_DEADLINE removes it. */
  set(member: Handle, deadline: number): void {
    const position = this.positionOf(member);
    if (position === UNSCHEDULED) {
      if (deadline === NO_DEADLINE) return;
      if (this.end >= this.capacity) this.grow();
      this.put(this.rise(this.end++, deadline), member, deadline);
    } else if (deadline === NO_DEADLINE) this.removeAt(position, member);
    else this.replaceAt(position, member, deadline);
  }

  /** For when a slot's bytes, position included, have been copied to the slot of this member. */
  moved(member: Handle): void {
    const position = this.positionOf(member);
    if (position !== UNSCHEDULED) this.put(position, member, this.deadlineAt(position));
  }

  /** Visits the members due by `time`, in no order, at a cost that follows their number. */
  forEachDue(time: number, visit: (member: Handle) => void, position: number = ROOT): void {
    if (position >= this.end || this.deadlineAt(position) > time) return;
    this.memory.spend(VISIT_EFFORT);
    visit(this.memberAt(position));
    const first = firstChildOf(position);
    const last = Math.min(first + ARITY, this.end);
    for (let child = first; child < last; child++) this.forEachDue(time, visit, child);
  }

  /** The earliest member that passes the test, or NULL. It looks at every one that is due before it. */
  firstWhere(test: (member: Handle) => boolean): number {
    let best = NULL;
    let bestDeadline = NO_DEADLINE;
    for (const unseen = [ROOT]; unseen.length > 0; ) {
      const position = unseen.pop() as number;
      if (position >= this.end || this.deadlineAt(position) >= bestDeadline) continue;
      if (test(this.memberAt(position))) {
        best = this.memberAt(position);
        bestDeadline = this.deadlineAt(position);
      } else {
        for (let i = 0; i < ARITY; i++) unseen.push(firstChildOf(position) + i);
      }
    }
    return best;
  }

  compact(): void {
    for (const [i, chunk] of this.chunks.entries()) this.chunks[i] = this.memory.relocate(chunk);
  }

  /** Frees the heap's own memory, without telling the members. */
  release(): void {
    for (const chunk of this.chunks.splice(0)) this.memory.free(chunk);
    this.end = ROOT;
    this.capacity = 0;
    this.earliest = NO_DEADLINE;
  }

  private prefetchNode(position: number, prefetcher: Prefetcher): void {
    const chunk = this.chunks[position >>> CHUNK_BITS];
    prefetcher.add(chunk, nodeAt(chunk, position));
  }

  private removeAt(position: number, member: Handle): void {
    this.setPosition(member, UNSCHEDULED);
    const last = --this.end;
    if (position !== last) this.replaceAt(position, this.memberAt(last), this.deadlineAt(last));
    else if (last === ROOT) this.earliest = NO_DEADLINE;
    if (this.capacity - last >= 2 * CHUNK_NODES) {
      this.memory.free(this.chunks.pop() as Handle);
      this.capacity -= CHUNK_NODES;
    }
  }

  private replaceAt(position: number, member: Handle, deadline: number): void {
    const isEarlier = deadline < this.deadlineAt(position);
    this.put(isEarlier ? this.rise(position, deadline) : this.sink(position, deadline), member, deadline);
  }

  /** Moves a free position up to where the deadline belongs, and returns it. */
  private rise(start: number, deadline: number): number {
    let position = start;
    while (position > ROOT && this.deadlineAt(parentOf(position)) > deadline) {
      position = this.pull(parentOf(position), position);
    }
    return position;
  }

  private sink(start: number, deadline: number): number {
    let position = start;
    while (firstChildOf(position) < this.end) {
      const child = this.earliestChildOf(position);
      if (this.deadlineAt(child) >= deadline) break;
      position = this.pull(child, position);
    }
    return position;
  }

  private earliestChildOf(position: number): number {
    const first = firstChildOf(position);
    const count = Math.min(ARITY, this.end - first);
    const chunk = this.chunks[first >>> CHUNK_BITS];
    const block = this.memory.block(chunk);
    const at = nodeAt(chunk, first);
    let best = 0;
    let bestDeadline = block.getFloat64(at, true);
    for (let i = 1; i < count; i++) {
      const deadline = block.getFloat64(at + i * NODE_BYTES, true);
      if (deadline < bestDeadline) {
        best = i;
        bestDeadline = deadline;
      }
    }
    return first + best;
  }

  private pull(from: number, to: number): number {
    this.put(to, this.memberAt(from), this.deadlineAt(from));
    return from;
  }

  private put(position: number, member: Handle, deadline: number): void {
    const chunk = this.chunks[position >>> CHUNK_BITS];
    const block = this.memory.block(chunk);
    block.setFloat64(nodeAt(chunk, position), deadline, true);
    block.setInt32(nodeAt(chunk, position) + MEMBER_AT, member, true);
    this.setPosition(member, position);
    if (position === ROOT) this.earliest = deadline;
  }

  private deadlineAt(position: number): number {
    const chunk = this.chunks[position >>> CHUNK_BITS];
    return this.memory.block(chunk).getFloat64(nodeAt(chunk, position), true);
  }

  private memberAt(position: number): number {
    const chunk = this.chunks[position >>> CHUNK_BITS];
    return this.memory.block(chunk).getInt32(nodeAt(chunk, position) + MEMBER_AT, true);
  }

  private positionOf(member: Handle): number {
    return this.memory.block(member).getInt32(offsetOf(member) + this.positionAt, true);
  }

  private setPosition(member: Handle, position: number): void {
    this.memory.block(member).setInt32(offsetOf(member) + this.positionAt, position, true);
  }

  private grow(): void {
    const { memory, chunks, capacity } = this;
    if (capacity > 0 && capacity < CHUNK_NODES) {
      chunks[0] = memory.reallocate(chunks[0], capacity * 2 * NODE_BYTES, capacity * NODE_BYTES);
      this.capacity *= 2;
    } else {
      const nodes = capacity === 0 ? FIRST_CHUNK_NODES : CHUNK_NODES;
      chunks.push(memory.allocate(nodes * NODE_BYTES));
      this.capacity += nodes;
    }
  }
}
