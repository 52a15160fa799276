// What a VECTOR field keeps: vectors under labels, each of which may have several. FLAT is the nodes with no links.

import { Block } from '../base/bytes/block';
import type { Slice } from '../base/bytes/slice';
import type { Memory } from '../memory/memory';
import { ELEMENTS, type ElementType } from './elements';
import { Graph } from './graph';
import { Labels } from './labels';
import { Marks } from './marks';
import type { Ranking } from './node-heap';
import { type HandleVisitor, NO_NODE, NODES_HEADER_BYTES, Nodes } from './nodes';
import { MEASURES_PER_PLACE, type NodeFilter, Searcher, Workspace } from './searcher';
import { BlobSpace, type Metric } from './spaces/blob-space';

/** The narrowest beam that finds 95% of the nearest in most data. */
const DEFAULT_BEAM = 64;
const BEAM_GROWTH = 4;

const LABEL_AT = 0;
/** Another node with the same label. */
const SIBLING_AT = 4;
const OWNER_BYTES = 8;

export interface IndexShape {
  readonly type: ElementType;
  readonly metric: Metric;
  /** From 1 to 65,536: the products of more bytes could overflow. */
  readonly dimensions: number;
  /** Without it, the index is FLAT. */
  readonly hnsw?: { readonly m: number; readonly efConstruction: number };
}

export interface Scope {
  /** The only labels that may be found, each once, in any order. If they are few, they are all measured. */
  readonly among?: ArrayLike<number>;
  /** It must not change the index. */
  readonly accepts?: (label: number) => boolean;
  /** EF_RUNTIME. */
  readonly ef?: number;
  /** Leaves the graph aside. */
  readonly isExact?: boolean;
}

export interface Match {
  readonly label: number;
  /** Of the label's nearest vector. Infinity stands for what is not a number. */
  readonly distance: number;
}

/** The `Searcher`'s methods of these names, for one query and its scope. */
interface Search {
  tryGraph(count: number): Ranking | undefined;
  scan(count: number, radius?: number): Ranking;
}

/** Labels are from 0 to 2^31 - 1. Every blob must have `blobBytes`. */
export class VectorIndex {
  readonly blobBytes: number;
  private readonly space: BlobSpace;
  private readonly nodes: Nodes;
  private readonly labels: Labels;
  private readonly searcher: Searcher;
  private readonly graph: Graph | undefined;
  private readonly listed = new Marks();

  constructor(
    memory: Memory,
    private readonly shape: IndexShape,
  ) {
    const header = new Block(Buffer.alloc(NODES_HEADER_BYTES));
    this.blobBytes = shape.dimensions * ELEMENTS[shape.type].bytes;
    this.space = new BlobSpace(shape.type, shape.metric, shape.dimensions);
    this.nodes = new Nodes(memory, header, 0, this.space.bytes, OWNER_BYTES);
    this.labels = new Labels(memory);
    this.searcher = new Searcher(this.nodes, this.space, new Workspace(memory));
    this.graph = shape.hnsw && new Graph(this.searcher, shape.hnsw.m);
  }

  get vectorCount(): number {
    return this.nodes.size;
  }

  get labelCount(): number {
    return this.labels.size;
  }

  /** A close estimate, in constant time. */
  get bytes(): number {
    const { nodes } = this;
    return nodes.size && nodes.size * (nodes.memory.capacity(nodes.handleOf(nodes.size >> 1)) + OWNER_BYTES);
  }

  has(label: number): boolean {
    return this.labels.get(label) !== NO_NODE;
  }

  /** Gives the label one more vector. If memory runs out, it throws and has no more than before. */
  add(label: number, blob: Slice): void {
    const { nodes, labels, graph } = this;
    const vector = this.space.encode(blob);
    const node = graph ? graph.add(vector, this.shape.hnsw?.efConstruction ?? 0) : nodes.add(vector, 0, 0);
    nodes.set(node, LABEL_AT, label);
    nodes.set(node, SIBLING_AT, labels.get(label));
    try {
      labels.set(label, node);
    } catch (error) {
      (graph ?? nodes).remove(node);
      throw error;
    }
  }

  /** Removes all of the label's vectors. It never fails. */
  remove(label: number): void {
    const { nodes, labels } = this;
    for (let node = labels.get(label); node !== NO_NODE; node = labels.get(label)) {
      labels.set(label, nodes.get(node, SIBLING_AT));
      (this.graph ?? nodes).remove(node);
      if (node < nodes.size) this.follow(nodes.size, node);
    }
  }

  /** `count` labels whenever the scope has that many, by distance and then by label. */
  nearest(blob: Slice, count: number, scope: Scope = {}): Match[] {
    if (count === 0) return [];
    const search = this.prepare(blob, scope);
    for (let wanted = count; ; wanted *= BEAM_GROWTH) {
      const found = search.tryGraph(wanted) ?? search.scan(wanted);
      const matches = this.matchesOf(found);
      if (matches.length >= count || found.nodes.length < wanted) return matches.slice(0, count);
    }
  }

  /** The labels that are no farther than `radius`, in the same order. The graph is searched `epsilon` of it beyond. */
  within(blob: Slice, radius: number, scope: Scope = {}, epsilon = 0.01): Match[] {
    const search = this.prepare(blob, scope);
    const reach = radius + Math.abs(radius) * epsilon;
    for (let wanted = DEFAULT_BEAM; ; wanted *= BEAM_GROWTH) {
      const found = search.tryGraph(wanted);
      if (!found) return this.matchesOf(search.scan(Infinity, radius));
      // The far half of a beam is where it misses most.
      if (found.distances[wanted / 2] > reach)
        return this.matchesOf(found).filter(({ distance }) => distance <= radius);
    }
  }

  /** For compaction and for freeing: as `Nodes.visitSlots`. */
  visitSlots(cursor: number, visit: HandleVisitor): number {
    if (cursor === 0) this.labels.visitSlots(visit);
    return this.nodes.visitSlots(cursor, visit);
  }

  private prepare(blob: Slice, { among, accepts, ef = DEFAULT_BEAM, isExact }: Scope): Search {
    const { nodes, searcher, space } = this;
    space.aim(space.encode(blob), 0);
    const isAccepted = accepts && ((node: number): boolean => accepts(nodes.get(node, LABEL_AT)));
    const listed = among && this.nodesOf(among);
    return {
      scan: (count, radius) => searcher.scan(count, isAccepted, listed, radius),
      tryGraph: (count) => {
        const beam = Math.max(count, ef);
        // The fewer are listed, the farther the graph must be walked to meet enough of them.
        const isNarrow = listed && listed.length ** 2 <= beam * MEASURES_PER_PLACE * nodes.size;
        if (!this.graph || isExact || isNarrow) return undefined;
        return searcher.tryGraph(count, beam, listed ? this.narrow(isAccepted, listed) : isAccepted);
      },
    };
  }

  private narrow(accepts: NodeFilter | undefined, nodes: readonly number[]): NodeFilter {
    const { listed } = this;
    listed.reset(this.nodes.size);
    for (const node of nodes) listed.add(node);
    return (node) => listed.has(node) && (!accepts || accepts(node));
  }

  private nodesOf(labels: ArrayLike<number>): number[] {
    const found: number[] = [];
    for (let i = 0; i < labels.length; i++) {
      for (let node = this.labels.get(labels[i]); node !== NO_NODE; node = this.nodes.get(node, SIBLING_AT))
        found.push(node);
    }
    return found;
  }

  private matchesOf({ nodes, distances }: Ranking): Match[] {
    const seen = new Set<number>();
    return nodes
      .map((node, i) => ({ label: this.nodes.get(node, LABEL_AT), distance: distances[i] }))
      .filter(({ label }) => !seen.has(label) && seen.add(label))
      .sort((a, b) => a.distance - b.distance || a.label - b.label);
  }

  /** A node has a new number. */
  private follow(from: number, to: number): void {
    const { nodes, labels } = this;
    const label = nodes.get(to, LABEL_AT);
    let node = labels.get(label);
    if (node === from) return labels.set(label, to);
    while (nodes.get(node, SIBLING_AT) !== from) node = nodes.get(node, SIBLING_AT);
    nodes.set(node, SIBLING_AT, to);
  }
}
