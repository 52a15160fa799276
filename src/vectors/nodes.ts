// The nodes of one index: a slot for each, and a table of their handles.
//
// A node is its vector, some bytes of its owner's, its level, and then for each layer from the bottom a count and that
// many links. Links hold numbers and not handles, so a slot can move or be copied by itself. Every link has its
// reverse, which is what lets a node be removed for good. Numbers have no gaps: the last node takes a removed one's.

import { type Block, copyBytes, equalBytes, moveBytes } from '../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../memory/memory';

const TABLE_AT = 0;
const SIZE_AT = 4;
const ENTRY_AT = 8;
/** A header of zeros stands for no nodes. */
export const NODES_HEADER_BYTES = 12;
export const NO_NODE = -1;

const WORD_BYTES = 4;
const NODES_PER_STEP = 128;

export type HandleVisitor = (handle: Handle) => Handle;

/** A view, which is good until another view changes the nodes. */
export class Nodes {
  size: number;
  private table: Handle;
  private readonly levelAt: number;

  constructor(
    readonly memory: Memory,
    private readonly home: Block,
    private readonly headerAt: number,
    readonly vectorBytes: number,
    /** A multiple of 4. */
    ownerBytes: number,
  ) {
    this.size = Nodes.sizeAt(home, headerAt);
    this.table = home.getInt32(headerAt + TABLE_AT, true);
    this.levelAt = vectorBytes + ownerBytes;
  }

  static sizeAt(home: Block, headerAt: number): number {
    return home.getInt32(headerAt + SIZE_AT, true);
  }

  /** Where searches start: the first node of the highest level, so it follows from the nodes and their order. */
  get entry(): number {
    return this.home.getInt32(this.headerAt + ENTRY_AT, true);
  }

  private set entry(node: number) {
    this.home.setInt32(this.headerAt + ENTRY_AT, node, true);
  }

  /** The slot starts with the vector. It moves as the node gains links. */
  handleOf(node: number): Handle {
    return this.memory.words(this.table)[(offsetOf(this.table) >>> 2) + node];
  }

  hasVector(node: number, vector: Block): boolean {
    const handle = this.handleOf(node);
    return equalBytes(this.memory.block(handle), offsetOf(handle), vector, 0, this.vectorBytes);
  }

  setVector(node: number, vector: Block): void {
    const handle = this.handleOf(node);
    copyBytes(vector, 0, this.memory.block(handle), offsetOf(handle), this.vectorBytes);
  }

  /** One 32-bit field of the owner's bytes. */
  get(node: number, field: number): number {
    const handle = this.handleOf(node);
    return this.memory.words(handle)[(offsetOf(handle) + this.vectorBytes + field) >>> 2];
  }

  set(node: number, field: number, value: number): void {
    const handle = this.handleOf(node);
    this.memory.words(handle)[(offsetOf(handle) + this.vectorBytes + field) >>> 2] = value;
  }

  levelOf(node: number): number {
    const handle = this.handleOf(node);
    return this.memory.words(handle)[(offsetOf(handle) + this.levelAt) >>> 2];
  }

  countLinks(node: number, layer: number): number {
    const handle = this.handleOf(node);
    return this.memory.words(handle)[this.layerAt(handle, layer)];
  }

  /** The slot's own words: good until the node's links change. */
  linksOf(node: number, layer: number): Int32Array {
    const handle = this.handleOf(node);
    const words = this.memory.words(handle);
    const at = this.layerAt(handle, layer);
    return words.subarray(at + 1, at + 1 + words[at]);
  }

  /** Where a layer's count is in the slot's words. Its links follow. */
  layerAt(handle: Handle, layer: number): number {
    const words = this.memory.words(handle);
    let at = ((offsetOf(handle) + this.levelAt) >>> 2) + 1;
    for (let below = 0; below < layer; below++) at += 1 + words[at];
    return at;
  }

  areLinked(a: number, b: number, layer: number): boolean {
    return this.findLink(this.handleOf(a), b, layer) >= 0;
  }

  /** Adds a node with no links, and zeros for its owner's bytes. If memory runs out, nothing has changed. */
  add(vector: Block, level: number, expectedLinks: number): number {
    const { memory, size, levelAt } = this;
    const usedBytes = levelAt + (level + 2) * WORD_BYTES;
    const handle = memory.allocate(usedBytes + expectedLinks * WORD_BYTES);
    try {
      this.growTable();
    } catch (error) {
      memory.free(handle);
      throw error;
    }
    const [words, start] = [memory.words(handle), offsetOf(handle)];
    words.fill(0, (start + this.vectorBytes) >>> 2, (start + usedBytes) >>> 2);
    words[(start + levelAt) >>> 2] = level;
    this.setHandle(size, handle);
    this.setVector(size, vector);
    this.setSize(size + 1);
    if (level > this.levelOf(this.entry)) this.entry = size;
    return size;
  }

  /** For loading: the links are one way, and the caller answers for their reverses. */
  addLinked(vector: Block, layers: readonly (readonly number[])[]): number {
    const node = this.add(
      vector,
      layers.length - 1,
      layers.reduce((count, links) => count + links.length, 0),
    );
    const handle = this.handleOf(node);
    const words = this.memory.words(handle);
    let at = this.layerAt(handle, 0);
    for (const links of layers) {
      words[at++] = links.length;
      for (const link of links) words[at++] = link;
    }
    return node;
  }

  /** For a node with no links. The last node, unless it is this one, has this number from now on. It never fails. */
  remove(node: number): void {
    const { entry } = this;
    const top = this.levelOf(entry);
    const last = this.size - 1;
    this.memory.free(this.handleOf(node));
    if (node !== last) this.renumber(last, node);
    this.setSize(last);
    if (node === entry) this.entry = this.firstOfHighest(top);
    else if (node < entry && this.levelOf(node) === top) this.entry = node;
    this.shrinkTable();
  }

  /** Links both ways, unless memory has run out. */
  link(a: number, b: number, layer: number): void {
    if (!this.makeRoom(a) || !this.makeRoom(b)) return;
    this.appendLink(a, b, layer);
    this.appendLink(b, a, layer);
  }

  unlink(a: number, b: number, layer: number): void {
    this.dropLink(a, b, layer);
    this.dropLink(b, a, layer);
  }

  /**
   * Passes some of the slots through the visitor, from a cursor that starts at 0, and returns the next cursor, or 0 at
   * the end. `visitOwned` is for the slots that the owner's bytes name.
   */
  visitSlots(cursor: number, visit: HandleVisitor, visitOwned?: (node: number) => void): number {
    if (cursor === 0 && this.table !== NULL) this.setTable(visit(this.table));
    const end = Math.min(this.size, cursor + NODES_PER_STEP);
    for (let node = cursor; node < end; node++) {
      this.setHandle(node, visit(this.handleOf(node)));
      visitOwned?.(node);
    }
    return end < this.size ? end : 0;
  }

  private findLink(handle: Handle, to: number, layer: number): number {
    const words = this.memory.words(handle);
    const at = this.layerAt(handle, layer);
    for (let i = at + words[at]; i > at; i--) if (words[i] === to) return i;
    return -1;
  }

  private appendLink(from: number, to: number, layer: number): void {
    const handle = this.handleOf(from);
    const words = this.memory.words(handle);
    const at = this.layerAt(handle, layer);
    const end = at + 1 + words[at];
    this.shiftTail(from, end, 1);
    words[end] = to;
    words[at]++;
  }

  private dropLink(from: number, to: number, layer: number): void {
    const handle = this.handleOf(from);
    const words = this.memory.words(handle);
    const at = this.layerAt(handle, layer);
    const last = at + words[at];
    words[this.findLink(handle, to, layer)] = words[last];
    this.shiftTail(from, last + 1, -1);
    words[at]--;
  }

  /** Moves the node's words from this one on. */
  private shiftTail(node: number, from: number, by: number): void {
    const handle = this.handleOf(node);
    const length = this.layerAt(handle, this.levelOf(node) + 1) - from;
    moveBytes(this.memory.block(handle), from * WORD_BYTES, (from + by) * WORD_BYTES, length * WORD_BYTES);
  }

  private makeRoom(node: number): boolean {
    const { memory } = this;
    const handle = this.handleOf(node);
    const usedBytes = this.layerAt(handle, this.levelOf(node) + 1) * WORD_BYTES - offsetOf(handle);
    if (usedBytes + WORD_BYTES <= memory.capacity(handle)) return true;
    const larger = this.tryMoving(handle, usedBytes + WORD_BYTES, usedBytes);
    this.setHandle(node, larger);
    return larger !== handle;
  }

  /** Gives the same handle if memory has run out. */
  private tryMoving(handle: Handle, bytes: number, keptBytes: number): Handle {
    const { memory } = this;
    const moved = memory.tryAllocate(bytes);
    if (moved === NULL) return handle;
    copyBytes(memory.block(handle), offsetOf(handle), memory.block(moved), offsetOf(moved), keptBytes);
    memory.free(handle);
    return moved;
  }

  private renumber(from: number, to: number): void {
    for (let layer = this.levelOf(from); layer >= 0; layer--) {
      for (const neighbor of this.linksOf(from, layer)) {
        const handle = this.handleOf(neighbor);
        this.memory.words(handle)[this.findLink(handle, from, layer)] = to;
      }
    }
    this.setHandle(to, this.handleOf(from));
  }

  /** No node is above `ceiling`. */
  private firstOfHighest(ceiling: number): number {
    let best = 0;
    for (let node = 0, top = -1; node < this.size && top < ceiling; node++) {
      const level = this.levelOf(node);
      if (level <= top) continue;
      best = node;
      top = level;
    }
    return best;
  }

  private growTable(): void {
    const { memory, table } = this;
    const usedBytes = this.size * WORD_BYTES;
    if (table === NULL) this.setTable(memory.allocate(WORD_BYTES));
    else if (usedBytes + WORD_BYTES > memory.capacity(table))
      this.setTable(memory.reallocate(table, 2 * usedBytes, usedBytes));
  }

  private shrinkTable(): void {
    const { memory, table } = this;
    const usedBytes = this.size * WORD_BYTES;
    if (usedBytes === 0) {
      memory.freeIfAny(table);
      this.setTable(NULL);
    } else if (4 * usedBytes <= memory.capacity(table)) {
      this.setTable(this.tryMoving(table, 2 * usedBytes, usedBytes));
    }
  }

  private setHandle(node: number, handle: Handle): void {
    this.memory.words(this.table)[(offsetOf(this.table) >>> 2) + node] = handle;
  }

  private setTable(table: Handle): void {
    this.table = table;
    this.home.setInt32(this.headerAt + TABLE_AT, table, true);
  }

  private setSize(size: number): void {
    this.size = size;
    this.home.setInt32(this.headerAt + SIZE_AT, size, true);
  }
}
