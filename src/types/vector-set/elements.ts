// The names and attributes of a set's nodes. A node has a slot for the two, and a place in a treap that orders the
// names: a search tree that stays shallow because its nodes are also a heap of random priorities.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import { readSized, sizedBytes, skipSized, writeSized } from '../../store/entries/sized-bytes';
import type { SlotVisitor } from '../../store/entries/slots';
import { NO_NODE, type Nodes } from '../../vectors/nodes';

/** The slot has the name, a byte that says whether attributes follow, and those. */
const TEXT_AT = 0;
const BEFORE_AT = 4;
const AFTER_AT = 8;
const PRIORITY_AT = 12;
export const ELEMENT_BYTES = 16;

/** The handle of a slot for `Elements.adopt`. */
export function storeText(memory: Memory, name: Slice, attributes: Slice | undefined): Handle {
  const handle = memory.allocate(
    sizedBytes(name.length) + 1 + (attributes ? sizedBytes(attributes.length) : 0),
  );
  const block = memory.block(handle);
  const flagAt = writeSized(block, offsetOf(handle), name);
  block.setUint8(flagAt, attributes ? 1 : 0);
  if (attributes) writeSized(block, flagAt + 1, attributes);
  return handle;
}

export class Elements {
  constructor(
    private readonly nodes: Nodes,
    private readonly home: Block,
    private readonly rootAt: number,
  ) {}

  nameOf(node: number): Slice {
    const text = this.nodes.get(node, TEXT_AT);
    return readSized(this.nodes.memory.block(text), offsetOf(text));
  }

  attributesOf(node: number): Slice | undefined {
    const text = this.nodes.get(node, TEXT_AT);
    const block = this.nodes.memory.block(text);
    const flagAt = skipSized(block, offsetOf(text));
    return block.getUint8(flagAt) ? readSized(block, flagAt + 1) : undefined;
  }

  find(name: Slice): number {
    let node = this.root;
    while (node !== NO_NODE) {
      const order = name.compare(this.nameOf(node));
      if (order === 0) break;
      node = this.nodes.get(node, order < 0 ? BEFORE_AT : AFTER_AT);
    }
    return node;
  }

  /** In order, from the first name that `isReached`. */
  *from(isReached: (name: Slice) => boolean): Generator<Slice> {
    const { nodes } = this;
    const waiting: number[] = [];
    for (let node = this.root; node !== NO_NODE || waiting.length > 0; ) {
      if (node === NO_NODE) {
        node = waiting.pop() as number;
        yield this.nameOf(node);
      } else if (isReached(this.nameOf(node))) {
        waiting.push(node);
        node = nodes.get(node, BEFORE_AT);
        continue;
      }
      node = nodes.get(node, AFTER_AT);
    }
  }

  /** Gives a new node its text, whose name no other has. */
  adopt(node: number, text: Handle, priority: number): void {
    const { nodes } = this;
    nodes.set(node, TEXT_AT, text);
    nodes.set(node, BEFORE_AT, NO_NODE);
    nodes.set(node, AFTER_AT, NO_NODE);
    nodes.set(node, PRIORITY_AT, priority);
    this.root = this.insert(this.root, node, this.nameOf(node));
  }

  /** The name must be the same. */
  replaceText(node: number, text: Handle): void {
    this.nodes.memory.free(this.nodes.get(node, TEXT_AT));
    this.nodes.set(node, TEXT_AT, text);
  }

  /** Comes before the node's removal, and allows for the last node's taking its number. */
  forget(node: number): void {
    const { nodes } = this;
    const last = nodes.size - 1;
    this.replace(node, this.merge(nodes.get(node, BEFORE_AT), nodes.get(node, AFTER_AT)));
    if (node !== last) this.replace(last, node);
    nodes.memory.free(nodes.get(node, TEXT_AT));
  }

  visitSlot(node: number, visit: SlotVisitor): void {
    this.nodes.set(node, TEXT_AT, visit(this.nodes.get(node, TEXT_AT)));
  }

  /** Stored with 1 added, so that zeros stand for an empty tree. */
  private get root(): number {
    return this.home.getInt32(this.rootAt, true) - 1;
  }

  private set root(node: number) {
    this.home.setInt32(this.rootAt, node + 1, true);
  }

  private sideFor(name: Slice, node: number): number {
    return name.compare(this.nameOf(node)) < 0 ? BEFORE_AT : AFTER_AT;
  }

  private outranks(a: number, b: number): boolean {
    return this.nodes.get(a, PRIORITY_AT) > this.nodes.get(b, PRIORITY_AT);
  }

  /** These two return the top of the tree that they make. */
  private insert(top: number, node: number, name: Slice): number {
    if (top === NO_NODE) return node;
    const { nodes } = this;
    const side = this.sideFor(name, top);
    const child = this.insert(nodes.get(top, side), node, name);
    const rises = this.outranks(child, top);
    const otherSide = side === BEFORE_AT ? AFTER_AT : BEFORE_AT;
    nodes.set(top, side, rises ? nodes.get(child, otherSide) : child);
    if (rises) nodes.set(child, otherSide, top);
    return rises ? child : top;
  }

  private merge(before: number, after: number): number {
    if (before === NO_NODE || after === NO_NODE) return before === NO_NODE ? after : before;
    const { nodes } = this;
    if (this.outranks(before, after)) {
      nodes.set(before, AFTER_AT, this.merge(nodes.get(before, AFTER_AT), after));
      return before;
    }
    nodes.set(after, BEFORE_AT, this.merge(before, nodes.get(after, BEFORE_AT)));
    return after;
  }

  /** Makes what points to one node point to another. */
  private replace(node: number, by: number): void {
    const name = this.nameOf(node);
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
