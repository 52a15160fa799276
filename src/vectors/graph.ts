// Keeps the layers of an HNSW navigable as nodes come and go.
//
// Links go both ways, so a node that is full must give one up to take another. It gives up only a link that has a
// short way round, or one that the new node can stand in the middle of: an insertion never cuts a layer in two.
//
// Nothing here is random. A node's level is a hash of its vector, and all else follows from the nodes and their links in
// order, which snapshots keep. So a replica builds the same graph as its primary.

import type { Block } from '../base/bytes/block';
import { Gap } from './gap';
import type { Ranking } from './node-heap';
import { NO_NODE, type Nodes } from './nodes';
import type { Searcher } from './searcher';

const MAX_LEVEL = 16;
const UINT32_RANGE = 2 ** 32;
/** An odd number with well-spread bits: 2^32 over the golden ratio. */
const MIXER = 0x9e3779b1;

export class Graph {
  private readonly nodes: Nodes;
  /** A node should have this many links, even if they point the same way. */
  private readonly minLinks: number;

  constructor(
    private readonly searcher: Searcher,
    /** The paper's M: how many links a new node may choose in each layer. */
    private readonly m: number,
  ) {
    this.nodes = searcher.nodes;
    this.minLinks = Math.ceil(m / 2);
  }

  /** Takes a vector in its stored form. If memory runs out, nothing has changed. */
  add(vector: Block, beam: number): number {
    const { nodes } = this;
    const { entry } = nodes;
    const node = nodes.add(vector, this.levelFor(vector), Math.min(nodes.size, this.m));
    if (node > 0) this.attach(node, entry, beam);
    return node;
  }

  /** Gives a node another vector, and the links that suit it. It never fails. */
  move(node: number, vector: Block, beam: number): void {
    const { nodes } = this;
    const [neighbor = (node + 1) % nodes.size] = this.detach(node);
    nodes.setVector(node, vector);
    if (nodes.size > 1) this.attach(node, node === nodes.entry ? neighbor : nodes.entry, beam);
  }

  /** As `Nodes.remove`, for a node with links. */
  remove(node: number): void {
    this.detach(node);
    this.nodes.remove(node);
  }

  private attach(node: number, entry: number, beam: number): void {
    const { nodes, searcher } = this;
    const level = nodes.levelOf(node);
    searcher.aimAt(node);
    let start = searcher.descend(entry, level);
    for (let layer = Math.min(level, nodes.levelOf(start)); layer >= 0; layer--) {
      searcher.aimAt(node);
      const near = searcher.walk(start, layer, Math.max(beam, this.m));
      start = near.nodes[0];
      this.connect(node, near, layer);
    }
  }

  /** Returns the neighbors that it had, from the highest layer down. */
  private detach(node: number): number[] {
    const { nodes } = this;
    const layers: number[][] = [];
    for (let layer = nodes.levelOf(node); layer >= 0; layer--) {
      const neighbors = Array.from(nodes.linksOf(node, layer));
      for (const neighbor of neighbors) nodes.unlink(node, neighbor, layer);
      Gap.close(this.searcher, neighbors, layer, this.minLinks, maxLinks(this.m, layer));
      layers.push(neighbors);
    }
    return layers.flat();
  }

  /** Each layer has one in M of the nodes below it. */
  private levelFor(vector: Block): number {
    let hash = MIXER;
    for (let at = 0; at < this.nodes.vectorBytes; at += 4) hash = mix(hash ^ vector.getInt32(at, true));
    let level = 0;
    const odds = Math.max(2, this.m);
    for (let bound = UINT32_RANGE / odds; mix(hash) >>> 0 < bound && level < MAX_LEVEL; bound /= odds)
      level++;
    return level;
  }

  private connect(node: number, near: Ranking, layer: number): void {
    const { nodes } = this;
    for (const neighbor of this.spreadOut(near)) this.join(node, neighbor, layer);
    for (const neighbor of near.nodes) {
      if (nodes.countLinks(node, layer) >= this.minLinks) break;
      this.join(node, neighbor, layer);
    }
  }

  /** Up to M of the nodes, nearest first, leaving out those that are nearer to a chosen one than to the new node. */
  private spreadOut(near: Ranking): number[] {
    const { searcher } = this;
    const chosen: number[] = [];
    const distances = near.distances.slice();
    const left = near.nodes.slice();
    while (left.length > 0 && chosen.push(left[0]) < this.m) {
      searcher.aimAt(left[0]);
      const fromChosen = searcher.distancesTo(left);
      let kept = 0;
      for (let i = 1; i < left.length; i++) {
        // The second test is for copies of the chosen vector, which lead nowhere new.
        if (fromChosen[i] < distances[i] || fromChosen[i] === fromChosen[0]) continue;
        left[kept] = left[i];
        distances[kept++] = distances[i];
      }
      left.length = kept;
    }
    return chosen;
  }

  private join(node: number, neighbor: number, layer: number): void {
    const { nodes } = this;
    const limit = maxLinks(this.m, layer);
    const room = limit - nodes.countLinks(node, layer);
    if (room <= 0 || nodes.areLinked(node, neighbor, layer)) return;
    if (nodes.countLinks(neighbor, layer) >= limit) {
      const links = this.linksByDistance(neighbor, layer);
      const spare = this.spareLink(node, links, layer);
      if (spare === NO_NODE && room < 2) return;
      const dropped = spare === NO_NODE ? links[links.length - 1] : spare;
      nodes.unlink(neighbor, dropped, layer);
      if (spare === NO_NODE) nodes.link(node, dropped, layer);
    }
    nodes.link(node, neighbor, layer);
  }

  private linksByDistance(node: number, layer: number): number[] {
    const links = this.nodes.linksOf(node, layer);
    this.searcher.aimAt(node);
    return this.searcher.scan(links.length, undefined, links).nodes;
  }

  /** The farthest of a full node's links that it can also reach through a nearer one, or through the newcomer. */
  private spareLink(newcomer: number, links: readonly number[], layer: number): number {
    const { nodes } = this;
    const { visited: nearer } = this.searcher.work;
    nearer.reset(nodes.size);
    nearer.add(newcomer);
    for (const link of links) nearer.add(link);
    for (let i = links.length - 1; i >= 0; i--) {
      nearer.delete(links[i]);
      if (nodes.linksOf(links[i], layer).some((node) => nearer.has(node))) return links[i];
    }
    return NO_NODE;
  }
}

export function maxLinks(m: number, layer: number): number {
  return layer === 0 ? 2 * m : m;
}

function mix(word: number): number {
  const spread = Math.imul(word ^ (word >>> 16), MIXER);
  return Math.imul(spread ^ (spread >>> 15), MIXER);
}
