import type { Block } from '../base/bytes/block';
import { type Memory, offsetOf } from '../memory/memory';
import type { Nodes } from './nodes';

const CAPACITY = 64;
/** Kernels measure this many vectors side by side, which share the loop and the reads of the target. */
export const LANES = 4;

/** Nodes that are measured together, so that their cache misses overlap. */
export class Batch {
  size = 0;
  readonly nodes: Int32Array = new Int32Array(CAPACITY);
  readonly distances: Float64Array = new Float64Array(CAPACITY);
  private readonly handles = new Int32Array(CAPACITY);

  constructor(private readonly memory: Memory) {}

  get isFull(): boolean {
    return this.size === CAPACITY;
  }

  add(node: number): void {
    this.nodes[this.size++] = node;
  }

  /** Finds the vectors. The last stands in for those that would fill its group of lanes. */
  locate(owner: Nodes): void {
    const { nodes, handles, size } = this;
    for (let i = 0; i < size; i++) handles[i] = owner.handleOf(nodes[i]);
    for (let i = size; i % LANES !== 0; i++) handles[i] = handles[size - 1];
    this.memory.touch(handles, size);
  }

  block(index: number): Block {
    return this.memory.block(this.handles[index]);
  }

  /** Where a vector starts in its block. */
  at(index: number): number {
    return offsetOf(this.handles[index]);
  }
}
