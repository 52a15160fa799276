const FIRST_CAPACITY = 256;
const MAX_IDLE_CAPACITY = 65_536;

/** Nodes with their distances, the nearest first. */
export interface Ranking {
  readonly nodes: number[];
  readonly distances: number[];
}

/** A binary heap of nodes, with the greatest key on top. */
export class NodeHeap {
  size = 0;
  private keys = new Float64Array(FIRST_CAPACITY);
  private nodes = new Int32Array(FIRST_CAPACITY);

  get topKey(): number {
    return this.keys[0];
  }

  push(node: number, key: number): void {
    if (this.size === this.keys.length) this.grow();
    const { keys, nodes } = this;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] < key; parent = (at - 1) >> 1) {
      keys[at] = keys[parent];
      nodes[at] = nodes[parent];
      at = parent;
    }
    keys[at] = key;
    nodes[at] = node;
  }

  pop(): number {
    const top = this.nodes[0];
    const last = --this.size;
    this.replaceTop(this.nodes[last], this.keys[last]);
    return top;
  }

  /** Whether `keep` would take this key. */
  admits(key: number, limit: number): boolean {
    return this.size < limit || key < this.keys[0];
  }

  /** For a key that it `admits`: keeps the `limit` smallest. */
  keep(node: number, key: number, limit: number): void {
    if (this.size < limit) this.push(node, key);
    else this.replaceTop(node, key);
  }

  drain(): Ranking {
    const ranking: Ranking = { nodes: new Array(this.size), distances: new Array(this.size) };
    for (let i = this.size - 1; i >= 0; i--) {
      ranking.distances[i] = this.topKey;
      ranking.nodes[i] = this.pop();
    }
    this.clear();
    return ranking;
  }

  /** It lets go of the room that one huge search took. */
  clear(): void {
    this.size = 0;
    if (this.keys.length <= MAX_IDLE_CAPACITY) return;
    this.keys = new Float64Array(FIRST_CAPACITY);
    this.nodes = new Int32Array(FIRST_CAPACITY);
  }

  private replaceTop(node: number, key: number): void {
    const { keys, nodes, size } = this;
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      // With no branch, which would be guessed wrong half of the time.
      if (child + 1 < size) child += +(keys[child + 1] > keys[child]);
      if (keys[child] <= key) break;
      keys[at] = keys[child];
      nodes[at] = nodes[child];
      at = child;
    }
    keys[at] = key;
    nodes[at] = node;
  }

  private grow(): void {
    const { keys, nodes } = this;
    this.keys = new Float64Array(2 * keys.length);
    this.nodes = new Int32Array(2 * keys.length);
    this.keys.set(keys);
    this.nodes.set(nodes);
  }
}
