// Finds the nodes nearest to what a space is aimed at: through the graph (Malkov and Yashunin's HNSW), or by a scan.

import { type Handle, offsetOf } from '../memory/memory';
import { Marks } from './marks';
import { NodeHeap, type Ranking } from './node-heap';
import type { Nodes } from './nodes';
import type { Space } from './space';

/** Vectors are measured this many at a time, so that their cache misses overlap. */
const BATCH = 64;
/** About how many vectors a search of the graph measures for each place in its beam. */
export const MEASURES_PER_PLACE = 8;

export type NodeFilter = (node: number) => boolean;

/** What searches work in. It holds nothing between them, so all of a server's indexes can share one. */
export class Workspace {
  readonly visited: Marks = new Marks();
  /** The nodes still to be stepped to, by their distances negated. */
  readonly frontier: NodeHeap = new NodeHeap();
  readonly best: NodeHeap = new NodeHeap();
  readonly batch: Int32Array = new Int32Array(BATCH);
  readonly handles: Int32Array = new Int32Array(BATCH);
  readonly distances: Float64Array = new Float64Array(BATCH);
}

export class Searcher {
  /** Whether the last walk ran out of steps. */
  private wasCutShort = false;

  constructor(
    readonly nodes: Nodes,
    readonly space: Space,
    readonly work: Workspace,
  ) {}

  aimAt(node: number): void {
    const handle = this.nodes.handleOf(node);
    this.space.aim(this.nodes.memory.block(handle), offsetOf(handle));
  }

  distancesTo(nodes: ArrayLike<number>): number[] {
    const { batch, distances } = this.work;
    const all: number[] = [];
    for (let from = 0; from < nodes.length; from += BATCH) {
      const count = Math.min(BATCH, nodes.length - from);
      for (let i = 0; i < count; i++) batch[i] = nodes[from + i];
      this.measure(count);
      for (let i = 0; i < count; i++) all.push(distances[i]);
    }
    return all;
  }

  /**
   * At least `count` nodes if that many are accepted, and at most `beam`, which is no less. It scans where that is
   * cheaper than the graph, and where the graph does not lead to enough.
   */
  nearest(count: number, beam: number, accepts?: NodeFilter): Ranking {
    const { size } = this.nodes;
    if (size > beam * MEASURES_PER_PLACE) {
      const found = this.explore(beam, accepts, accepts ? beam + size / (2 * MEASURES_PER_PLACE) : Infinity);
      if (!this.wasCutShort && found.nodes.length >= count) return found;
    }
    return this.scan(beam, accepts);
  }

  /** The exact answer, among all nodes or those listed. */
  scan(count: number, accepts?: NodeFilter, among?: ArrayLike<number>): Ranking {
    const { batch, distances, best } = this.work;
    const total = among ? among.length : this.nodes.size;
    best.clear();
    for (let next = 0; next < total; ) {
      let filled = 0;
      for (; next < total && filled < BATCH; next++) {
        const node = among ? among[next] : next;
        if (!accepts || accepts(node)) batch[filled++] = node;
      }
      this.measure(filled);
      for (let i = 0; i < filled; i++)
        if (best.admits(distances[i], count)) best.keep(batch[i], distances[i], count);
    }
    return best.drain();
  }

  /** What the graph alone gives, looking around at most `maxSteps` nodes of its bottom layer. */
  explore(beam: number, accepts?: NodeFilter, maxSteps: number = Infinity): Ranking {
    return this.walk(this.descend(this.nodes.entry, 0), 0, beam, accepts, maxSteps);
  }

  /** Goes greedily through the layers above this one, and returns where to start in it. */
  descend(entry: number, toLayer: number): number {
    let node = entry;
    for (let layer = this.nodes.levelOf(entry); layer > toLayer; layer--)
      node = this.walk(node, layer, 1).nodes[0];
    return node;
  }

  /** A best-first search of one layer. It passes through nodes that are not accepted. */
  walk(
    start: number,
    layer: number,
    beam: number,
    accepts?: NodeFilter,
    maxSteps: number = Infinity,
  ): Ranking {
    const { visited, frontier, best, batch } = this.work;
    visited.reset(this.nodes.size);
    frontier.clear();
    best.clear();
    visited.add(start);
    batch[0] = start;
    this.consider(1, beam, accepts);
    let steps = 0;
    for (; steps < maxSteps && frontier.size > 0; steps++) {
      if (best.size === beam && -frontier.topKey > best.topKey) break;
      this.lookAround(this.nodes.handleOf(frontier.pop()), layer, beam, accepts);
    }
    this.wasCutShort = steps >= maxSteps;
    return best.drain();
  }

  private lookAround(handle: Handle, layer: number, beam: number, accepts: NodeFilter | undefined): void {
    const { visited, batch } = this.work;
    const words = this.nodes.memory.words(handle);
    const countAt = this.nodes.layerAt(handle, layer);
    const last = countAt + words[countAt];
    for (let at = countAt + 1; at <= last; ) {
      let filled = 0;
      for (; at <= last && filled < BATCH; at++) {
        const node = words[at];
        if (visited.has(node)) continue;
        visited.add(node);
        batch[filled++] = node;
      }
      this.consider(filled, beam, accepts);
    }
  }

  private consider(count: number, beam: number, accepts: NodeFilter | undefined): void {
    const { frontier, best, batch, distances } = this.work;
    this.measure(count);
    for (let i = 0; i < count; i++) {
      if (!best.admits(distances[i], beam)) continue;
      frontier.push(batch[i], -distances[i]);
      if (!accepts || accepts(batch[i])) best.keep(batch[i], distances[i], beam);
    }
  }

  /** From the workspace's batch to its distances. What is not a number counts as infinitely far. */
  private measure(count: number): void {
    const { nodes, space } = this;
    const { memory } = nodes;
    const { batch, handles, distances } = this.work;
    for (let i = 0; i < count; i++) handles[i] = nodes.handleOf(batch[i]);
    memory.touch(handles, count);
    for (let i = 0; i < count; i++) {
      const distance = space.distanceTo(memory.block(handles[i]), offsetOf(handles[i]));
      distances[i] = Number.isNaN(distance) ? Infinity : distance;
    }
  }
}
