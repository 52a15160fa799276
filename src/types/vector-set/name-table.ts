// Nodes by name, with no memory of its own: linear hashing with as many buckets as nodes, where each node has the head of
// the bucket with its number. A new node splits one bucket, and a removal merges two.

import type { Slice } from '../../base/bytes/slice';
import { NO_NODE, type Nodes } from '../../vectors/nodes';
import { Field, nameOf } from './texts';

export class NameTable {
  constructor(private readonly nodes: Nodes) {}

  find(name: Slice, hash: number): number {
    const { nodes } = this;
    let node = nodes.size === 0 ? NO_NODE : nodes.get(bucketOf(hash, nodes.size), Field.Bucket);
    while (node !== NO_NODE && !(nodes.get(node, Field.Hash) === hash && name.equals(nameOf(nodes, node))))
      node = nodes.get(node, Field.Next);
    return node;
  }

  /** For the last node, once it has its hash. */
  add(node: number): void {
    this.nodes.set(node, Field.Bucket, NO_NODE);
    if (node > 0) this.redistribute(bucketOf(node, node), node + 1);
    this.insert(node, node + 1);
  }

  /** Comes before the node's removal, and allows for the last node's taking its number. */
  remove(node: number): void {
    const { nodes } = this;
    const last = nodes.size - 1;
    this.replace(node, nodes.get(node, Field.Next), nodes.size);
    this.redistribute(last, last);
    if (node === last) return;
    this.replace(last, node, last);
    nodes.set(last, Field.Bucket, nodes.get(node, Field.Bucket));
  }

  private insert(node: number, bucketCount: number): void {
    const { nodes } = this;
    const bucket = bucketOf(nodes.get(node, Field.Hash), bucketCount);
    nodes.set(node, Field.Next, nodes.get(bucket, Field.Bucket));
    nodes.set(bucket, Field.Bucket, node);
  }

  private redistribute(bucket: number, bucketCount: number): void {
    const { nodes } = this;
    let node = nodes.get(bucket, Field.Bucket);
    nodes.set(bucket, Field.Bucket, NO_NODE);
    while (node !== NO_NODE) {
      const next = nodes.get(node, Field.Next);
      this.insert(node, bucketCount);
      node = next;
    }
  }

  /** Makes what points to one node point to another. */
  private replace(node: number, by: number, bucketCount: number): void {
    const { nodes } = this;
    let holder = bucketOf(nodes.get(node, Field.Hash), bucketCount);
    let field: number = Field.Bucket;
    for (; nodes.get(holder, field) !== node; field = Field.Next) holder = nodes.get(holder, field);
    nodes.set(holder, field, by);
  }
}

/** By as many of the hash's low bits as the count has, or one fewer if that bucket is still to come. */
function bucketOf(hash: number, bucketCount: number): number {
  const mask = -1 >>> Math.clz32(bucketCount);
  return (hash & mask) < bucketCount ? hash & mask : hash & (mask >>> 1);
}
