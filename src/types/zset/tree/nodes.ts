// The slots of a tree, by number. Branches and the index of names know a node only by its id, so a leaf can move
// to a slot of another size, or be compacted, with one write here.
//
// The table does not shrink: until the set is small again, it keeps a few bits for each member that it has lost.

import { startOf, WORD_BYTES } from '../../../memory/index-segment';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import type { Leaf } from '../leaf/leaf';

export type NodeId = number;
export const NO_NODE: NodeId = 0;
export const FIRST_NODE: NodeId = 1;

/** What the entry of a tree holds. */
export enum At {
  Size = 0,
  Root = 4,
  /** How many levels of branches there are: at least one. */
  Height = 8,
  /** The handle of the table. */
  Table = 12,
  /** The highest id that has been used. */
  LastId = 16,
  /** The first of a list of unused ids. */
  FreeId = 20,
  /** The root of the `NameIndex`. */
  Index = 24,
  IndexedTags = 28,
  End = 32,
}

/** A row is a node's handle, then its parent's id above its position there; or NULL, then the next unused id. */
const ROW_WORDS = 2;
const LINK_AT = 1;
export const POSITION_BITS = 5;
const POSITION_MASK = (1 << POSITION_BITS) - 1;
export const ROW_BYTES: number = ROW_WORDS * WORD_BYTES;

export function readField({ block, valueStart }: Entry, at: At): number {
  return block.getInt32(valueStart + at, true);
}

/** `Nodes.handleOf`, for a single look. */
export function nodeHandleOf(entry: Entry, id: NodeId): Handle {
  const table = readField(entry, At.Table);
  return entry.storage.memory.words(table)[startOf(table) + id * ROW_WORDS];
}

export class Nodes {
  readonly memory: Memory;
  private rows: Int32Array;
  private base: number;

  constructor(readonly entry: Entry) {
    const table = readField(entry, At.Table);
    this.memory = entry.storage.memory;
    this.rows = this.memory.words(table);
    this.base = startOf(table);
  }

  read(at: At): number {
    return readField(this.entry, at);
  }

  write(at: At, value: number): void {
    const { block, valueStart } = this.entry;
    block.setInt32(valueStart + at, value, true);
  }

  /** NULL for an unused id. */
  handleOf(id: NodeId): Handle {
    return this.rows[this.base + id * ROW_WORDS];
  }

  setHandle(id: NodeId, handle: Handle): void {
    this.rows[this.base + id * ROW_WORDS] = handle;
  }

  /** NO_NODE for the root. */
  parentOf(id: NodeId): NodeId {
    return this.linkOf(id) >>> POSITION_BITS;
  }

  positionOf(id: NodeId): number {
    return this.linkOf(id) & POSITION_MASK;
  }

  link(id: NodeId, parent: NodeId, position: number): void {
    this.setLink(id, (parent << POSITION_BITS) | position);
  }

  /** A branch, or an unused id, opens as an empty leaf. Returns whether it is a real one. */
  open(id: NodeId, leaf: Leaf): boolean {
    const handle = this.handleOf(id);
    return handle !== NULL && leaf.open(this.memory.block(handle), offsetOf(handle)).count > 0;
  }

  /** A node with arbitrary bytes and no parent. */
  create(bytes: number): NodeId {
    const unused = this.read(At.FreeId);
    const id = unused === NO_NODE ? this.read(At.LastId) + 1 : unused;
    if (id * ROW_BYTES >= this.memory.capacity(this.read(At.Table))) this.growTable();
    this.setHandle(id, this.memory.allocate(bytes));
    if (unused === NO_NODE) this.write(At.LastId, id);
    else this.write(At.FreeId, this.linkOf(id));
    this.link(id, NO_NODE, 0);
    return id;
  }

  free(id: NodeId): void {
    this.memory.free(this.handleOf(id));
    this.setHandle(id, NULL);
    this.setLink(id, this.read(At.FreeId));
    this.write(At.FreeId, id);
  }

  /** Moves the open leaf with this id to a slot of another size. It stays at the same member. */
  resize(id: NodeId, leaf: Leaf, bytes: number): void {
    const handle = this.memory.reallocate(this.handleOf(id), bytes, leaf.bytes);
    this.setHandle(id, handle);
    leaf.follow(this.memory.block(handle), offsetOf(handle));
  }

  private linkOf(id: NodeId): number {
    return this.rows[this.base + id * ROW_WORDS + LINK_AT];
  }

  private setLink(id: NodeId, link: number): void {
    this.rows[this.base + id * ROW_WORDS + LINK_AT] = link;
  }

  private growTable(): void {
    const { memory } = this;
    const bytes = memory.capacity(this.read(At.Table));
    const table = memory.reallocate(this.read(At.Table), bytes * 2, bytes);
    this.write(At.Table, table);
    this.rows = memory.words(table);
    this.base = startOf(table);
  }
}
