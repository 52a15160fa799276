import { NO_NODE } from '../../vectors/nodes';

const FIRST_CAPACITY = 8;
const UINT32_RANGE = 2 ** 32;

/**
 * The ids in a record that is being read, off the heap. A link may come before its node, so an id gets a serial when it
 * is first met, and a node later.
 */
export class IdTable {
  size = 0;
  /** These two are by serial. */
  private ids = new Float64Array(0);
  private nodes = new Int32Array(0);
  /** Open addressing, at most half full. Each has a serial plus 1. */
  private buckets = new Int32Array(0);

  /** The multiplier of the hash is random, so that ids cannot be chosen to collide. */
  constructor(private readonly multiplier: number) {}

  serialOf(id: number): number {
    if (this.size === this.ids.length) this.grow();
    const at = this.bucketOf(id);
    if (this.buckets[at] === 0) {
      this.ids[this.size] = id;
      this.buckets[at] = ++this.size;
    }
    return this.buckets[at] - 1;
  }

  nodeOf(serial: number): number {
    return this.nodes[serial];
  }

  setNode(serial: number, node: number): void {
    this.nodes[serial] = node;
  }

  private bucketOf(id: number): number {
    const { buckets, ids } = this;
    const factor = this.multiplier | 1;
    const hash = Math.imul(id ^ Math.imul(id / UINT32_RANGE, factor), factor);
    let at = hash >>> (Math.clz32(buckets.length) + 1);
    while (buckets[at] !== 0 && ids[buckets[at] - 1] !== id) at = (at + 1) & (buckets.length - 1);
    return at;
  }

  private grow(): void {
    const { ids, nodes, size } = this;
    const capacity = Math.max(FIRST_CAPACITY, 2 * size);
    this.ids = new Float64Array(capacity);
    this.nodes = new Int32Array(capacity).fill(NO_NODE);
    this.buckets = new Int32Array(2 * capacity);
    this.ids.set(ids);
    this.nodes.set(nodes);
    for (let serial = 0; serial < size; serial++) this.buckets[this.bucketOf(ids[serial])] = serial + 1;
  }
}
