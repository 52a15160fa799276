// Which bucket has the earliest deadline: a complete binary tree of minimums in one slot.
//
// Node 1 is the root, the children of node n are 2n and 2n + 1, and the leaf of bucket b is `leaves` + b.

import type { Block } from '../../base/bytes/block';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';

const NODE_BYTES = 8;
export const ROOT = 1;

export class Tournament {
  private readonly block: Block;

  /** `leaves` is a power of two. */
  constructor(
    memory: Memory,
    readonly handle: Handle,
    readonly leaves: number,
  ) {
    this.block = memory.block(handle);
  }

  /** With the deadlines of the old one's first buckets, if there is an old one. */
  static create(memory: Memory, leaves: number, old?: Tournament): Tournament {
    const made = new Tournament(memory, memory.allocate(2 * leaves * NODE_BYTES), leaves);
    for (let leaf = 0; leaf < leaves; leaf++) {
      made.write(leaves + leaf, old && leaf < old.leaves ? old.read(old.leaves + leaf) : NO_DEADLINE);
    }
    for (let node = leaves - 1; node >= ROOT; node--) made.write(node, made.leastChildOf(node));
    return made;
  }

  get earliest(): number {
    return this.read(ROOT);
  }

  get earliestBucket(): number {
    let node = ROOT;
    while (node < this.leaves)
      node = this.read(2 * node) <= this.read(2 * node + 1) ? 2 * node : 2 * node + 1;
    return node - this.leaves;
  }

  set(bucket: number, earliest: number): void {
    let least = earliest;
    for (let node = this.leaves + bucket; this.read(node) !== least; least = this.leastChildOf(node)) {
      this.write(node, least);
      if (node === ROOT) return;
      node >>>= 1;
    }
  }

  /** Visits the buckets with something due by `time`, at a cost that follows their number. */
  forEachDue(time: number, visit: (bucket: number) => void, node: number = ROOT): void {
    if (this.read(node) > time) return;
    if (node >= this.leaves) return visit(node - this.leaves);
    this.forEachDue(time, visit, 2 * node);
    this.forEachDue(time, visit, 2 * node + 1);
  }

  private leastChildOf(node: number): number {
    return Math.min(this.read(2 * node), this.read(2 * node + 1));
  }

  /** The earliest deadline below a node. */
  read(node: number): number {
    return this.block.getFloat64(offsetOf(this.handle) + node * NODE_BYTES, true);
  }

  private write(node: number, deadline: number): void {
    this.block.setFloat64(offsetOf(this.handle) + node * NODE_BYTES, deadline, true);
  }
}
