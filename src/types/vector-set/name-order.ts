// Nodes in the order of their names, for VRANGE. It is a treap: a search tree that stays shallow because it is also a
// heap, here of the names' keyed hashes.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { NO_NODE, type Nodes } from '../../vectors/nodes';
import { Field, nameOf } from './texts';

export class NameOrder {
  constructor(
    private readonly nodes: Nodes,
    private readonly home: Block,
    private readonly rootAt: number,
  ) {}

  /** From the first name that `isReached`. */
  *from(isReached: (name: Slice) => boolean): Generator<Slice> {
    const { nodes } = this;
    const waiting: number[] = [];
    const goDownFrom = (top: number): void => {
      for (let node = top; node !== NO_NODE; ) {
        const isInside = isReached(nameOf(nodes, node));
        if (isInside) waiting.push(node);
        node = nodes.get(node, isInside ? Field.Before : Field.After);
      }
    };
    goDownFrom(this.root);
    for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
      yield nameOf(nodes, node);
      goDownFrom(nodes.get(node, Field.After));
    }
  }

  /** For a node that has its name and its hash. */
  add(node: number): void {
    const { nodes } = this;
    nodes.set(node, Field.Before, NO_NODE);
    nodes.set(node, Field.After, NO_NODE);
    this.root = this.insert(this.root, node, nameOf(nodes, node));
  }

  /** Comes before the node's removal, and allows for the last node's taking its number. */
  remove(node: number): void {
    const { nodes } = this;
    const last = nodes.size - 1;
    this.replace(node, this.merge(nodes.get(node, Field.Before), nodes.get(node, Field.After)));
    if (node !== last) this.replace(last, node);
  }

  /** Stored with 1 added, so that zeros stand for an empty tree. */
  private get root(): number {
    return this.home.getInt32(this.rootAt, true) - 1;
  }

  private set root(node: number) {
    this.home.setInt32(this.rootAt, node + 1, true);
  }

  private sideFor(name: Slice, node: number): number {
    return name.compare(nameOf(this.nodes, node)) < 0 ? Field.Before : Field.After;
  }

  private outranks(a: number, b: number): boolean {
    return this.nodes.get(a, Field.Hash) > this.nodes.get(b, Field.Hash);
  }

  /** These two return the top of the tree that they make. */
  private insert(top: number, node: number, name: Slice): number {
    if (top === NO_NODE) return node;
    const { nodes } = this;
    const side = this.sideFor(name, top);
    const child = this.insert(nodes.get(top, side), node, name);
    const rises = this.outranks(child, top);
    const otherSide = side === Field.Before ? Field.After : Field.Before;
    nodes.set(top, side, rises ? nodes.get(child, otherSide) : child);
    if (rises) nodes.set(child, otherSide, top);
    return rises ? child : top;
  }

  private merge(before: number, after: number): number {
    if (before === NO_NODE || after === NO_NODE) return before === NO_NODE ? after : before;
    const { nodes } = this;
    if (this.outranks(before, after)) {
      nodes.set(before, Field.After, this.merge(nodes.get(before, Field.After), after));
      return before;
    }
    nodes.set(after, Field.Before, this.merge(before, nodes.get(after, Field.Before)));
    return after;
  }

  /** Makes what points to one node point to another. */
  private replace(node: number, by: number): void {
    const name = nameOf(this.nodes, node);
    let parent = this.root;
    if (parent === node) this.root = by;
    while (parent !== node) {
      const side = this.sideFor(name, parent);
      const child = this.nodes.get(parent, side);
      if (child === node) this.nodes.set(parent, side, by);
      parent = child;
    }
  }
}
