// Finds the nodes nearest to what a space is aimed at: through the graph (Malkov and Yashunin's HNSW), or by a scan.

import { type Handle, type Memory, offsetOf } from '../memory/memory';
import { Batch } from './batch';
import { Marks } from './marks';
import { NodeHeap, type Ranking } from './node-heap';
import type { Nodes } from './nodes';
import type { Space } from './space';

/** About how many vectors a search of the graph measures for each place in its beam. */
export const MEASURES_PER_PLACE = 8;
/** A walk looks around further nodes until it has this many to measure. Fewer would leave a kernel's lanes idle. */
const MIN_BATCH = 10;

export type NodeFilter = (node: number) => boolean;

/** What searches work in. It holds nothing between them, so all of a server's indexes can share one. */
export class Workspace {
  readonly visited: Marks = new Marks();
  /** The nodes still to be looked around, by their distances negated. */
  readonly frontier: NodeHeap = new NodeHeap();
  readonly best: NodeHeap = new NodeHeap();
  readonly batch: Batch;

  constructor(memory: Memory) {
    this.batch = new Batch(memory);
  }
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

  /** To the first `count` of the nodes. */
  distancesTo(nodes: ArrayLike<number>, count: number = nodes.length): number[] {
    const { batch } = this.work;
    const all: number[] = new Array(count);
    for (let done = 0; done < count; done += batch.size) {
      batch.size = 0;
      for (let i = done; i < count && !batch.isFull; i++) batch.add(nodes[i]);
      this.measure();
      for (let i = 0; i < batch.size; i++) all[done + i] = batch.distances[i];
    }
    return all;
  }

  /** From `count` to `beam` nodes, or all that are accepted if those are fewer. */
  nearest(count: number, beam: number, accepts?: NodeFilter): Ranking {
    return this.tryGraph(count, beam, accepts) ?? this.scan(count, accepts);
  }

  /** Undefined where a scan is cheaper, and where the graph does not lead to `count` nodes. */
  tryGraph(count: number, beam: number, accepts?: NodeFilter): Ranking | undefined {
    const { size } = this.nodes;
    if (size <= beam * MEASURES_PER_PLACE) return undefined;
    const found = this.explore(beam, accepts, accepts ? beam + size / (2 * MEASURES_PER_PLACE) : Infinity);
    return this.wasCutShort || found.nodes.length < count ? undefined : found;
  }

  /** The exact answer, among all nodes or those listed, and no farther than `radius`. */
  scan(count: number, accepts?: NodeFilter, among?: ArrayLike<number>, radius: number = Infinity): Ranking {
    const { batch, best } = this.work;
    const { nodes, distances } = batch;
    const total = among ? among.length : this.nodes.size;
    best.clear();
    for (let next = 0; next < total; ) {
      for (batch.size = 0; next < total && !batch.isFull; next++) {
        const node = among ? among[next] : next;
        if (!accepts || accepts(node)) batch.add(node);
      }
      this.measure();
      for (let i = 0; i < batch.size; i++)
        if (best.admits(distances[i], count) && distances[i] <= radius)
          best.keep(nodes[i], distances[i], count);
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
    batch.size = 0;
    batch.add(start);
    let steps = 0;
    while (batch.size > 0) {
      this.consider(beam, accepts);
      for (; batch.size < MIN_BATCH && frontier.size > 0 && steps < maxSteps; steps++) {
        if (best.size === beam && -frontier.topKey > best.topKey) break;
        this.lookAround(this.nodes.handleOf(frontier.pop()), layer, beam, accepts);
      }
    }
    this.wasCutShort = steps >= maxSteps;
    return best.drain();
  }

  /** Adds the neighbors that are new to the batch. */
  private lookAround(handle: Handle, layer: number, beam: number, accepts: NodeFilter | undefined): void {
    const { visited, batch } = this.work;
    const words = this.nodes.memory.words(handle);
    const countAt = this.nodes.layerAt(handle, layer);
    for (let at = countAt + 1, last = countAt + words[countAt]; at <= last; at++) {
      const node = words[at];
      if (visited.has(node)) continue;
      visited.add(node);
      if (batch.isFull) this.consider(beam, accepts);
      batch.add(node);
    }
  }

  /** Empties the batch. */
  private consider(beam: number, accepts: NodeFilter | undefined): void {
    const { frontier, best, batch } = this.work;
    const { nodes, distances } = batch;
    this.measure();
    for (let i = 0; i < batch.size; i++) {
      if (!best.admits(distances[i], beam)) continue;
      frontier.push(nodes[i], -distances[i]);
      if (!accepts || accepts(nodes[i])) best.keep(nodes[i], distances[i], beam);
    }
    batch.size = 0;
  }

  /** What is not a number counts as infinitely far. */
  private measure(): void {
    const { batch } = this.work;
    const { distances } = batch;
    batch.locate(this.nodes);
    this.space.measure(batch);
    for (let i = 0; i < batch.size; i++) if (Number.isNaN(distances[i])) distances[i] = Infinity;
  }
}
