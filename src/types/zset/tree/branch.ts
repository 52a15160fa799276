// An inner node of a tree. For each child it has an id, a weight (how many members are below it) and a bound.
//
// A bound is a score that no member of that child is below, and no member of an earlier child above. So it stays
// true when members go. The first child's means nothing.

import type { Block } from '../../../base/bytes/block';
import { startOf, WORD_BYTES } from '../../../memory/index-segment';
import { type NodeId, type Nodes, POSITION_BITS } from './nodes';

export const MAX_CHILDREN: number = (1 << POSITION_BITS) - 1;

// In words. The first is 0, as in an empty leaf.
const COUNT_AT = 1;
const CHILDREN_AT = 2;
const WEIGHTS_AT = CHILDREN_AT + MAX_CHILDREN;
const BOUNDS_AT = WEIGHTS_AT + MAX_CHILDREN;
const BOUND_WORDS = 2;
const BRANCH_BYTES = (BOUNDS_AT + MAX_CHILDREN * BOUND_WORDS) * WORD_BYTES;

export class Branch {
  private readonly words: Int32Array;
  private readonly block: Block;
  private readonly base: number;

  constructor(
    private readonly nodes: Nodes,
    readonly id: NodeId,
  ) {
    const handle = nodes.handleOf(id);
    this.words = nodes.memory.words(handle);
    this.block = nodes.memory.block(handle);
    this.base = startOf(handle);
  }

  static create(nodes: Nodes): Branch {
    const branch = new Branch(nodes, nodes.create(BRANCH_BYTES));
    branch.words.fill(0, branch.base, branch.base + CHILDREN_AT);
    return branch;
  }

  static above(nodes: Nodes, child: NodeId): Branch {
    return new Branch(nodes, nodes.parentOf(child));
  }

  get count(): number {
    return this.words[this.base + COUNT_AT];
  }

  set count(count: number) {
    this.words[this.base + COUNT_AT] = count;
  }

  childAt(position: number): NodeId {
    return this.words[this.base + CHILDREN_AT + position];
  }

  weightAt(position: number): number {
    return this.words[this.base + WEIGHTS_AT + position];
  }

  boundAt(position: number): number {
    return this.block.getFloat64(this.boundPlace(position), true);
  }

  addWeight(position: number, change: number): void {
    this.words[this.base + WEIGHTS_AT + position] += change;
  }

  weightBefore(position: number): number {
    const { words } = this;
    const first = this.base + WEIGHTS_AT;
    let weight = 0;
    for (let at = first; at < first + position; at++) weight = (weight + words[at]) | 0;
    return weight;
  }

  /** The last child whose bound is below the score, or with `orEqual` not above it; or else the first. */
  positionFor(score: number, orEqual: boolean): number {
    let low = 0;
    for (let left = this.count - 1; left > 0; left >>>= 1) {
      const bound = this.boundAt(low + 1 + (left >>> 1));
      low += ((left + 1) >>> 1) & -(orEqual ? +(bound <= score) : +(bound < score));
    }
    return low;
  }

  insert(position: number, child: NodeId, weight: number, bound: number): void {
    for (let at = this.count++; at > position; at--) this.copy(at, this, at - 1);
    this.set(position, child, weight, bound);
  }

  remove(position: number): void {
    const count = --this.count;
    for (let at = position; at < count; at++) this.copy(at, this, at + 1);
  }

  /** Moves another's children, from this position on, to the end of its own. The first of them gets this bound. */
  takeFrom(other: Branch, position: number, bound: number): void {
    this.set(this.count++, other.childAt(position), other.weightAt(position), bound);
    for (let at = position + 1; at < other.count; at++) this.copy(this.count++, other, at);
    other.count = position;
  }

  private boundPlace(position: number): number {
    return (this.base + BOUNDS_AT + position * BOUND_WORDS) * WORD_BYTES;
  }

  private copy(position: number, source: Branch, from: number): void {
    this.set(position, source.childAt(from), source.weightAt(from), source.boundAt(from));
  }

  private set(position: number, child: NodeId, weight: number, bound: number): void {
    this.words[this.base + CHILDREN_AT + position] = child;
    this.words[this.base + WEIGHTS_AT + position] = weight;
    this.block.setFloat64(this.boundPlace(position), bound, true);
    this.nodes.link(child, this.id, position);
  }
}
