// Lua's table: an array part for the keys 1 to n, and a chained scatter table for the rest.
//
// A Map would be shorter, but scripts can see the layout: it decides the order of `pairs`, and so the text that
// cjson and cmsgpack produce, and which border `#` finds in an array with holes. So hashing, placing and
// resizing follow the rules of Lua 5.1. As there, a key set to nil keeps its node until the next resize, which
// is what lets a traversal clear fields.

import { LibraryError, READ_ONLY_TABLE } from './errors';
import { hashOf, Identities } from './hashing';
import type { Value } from './values';

declare module './values' {
  interface Containers {
    table: LuaTable;
  }
}

/** A node is three cells: its key, its value, and the offset of the next node in its chain. */
const NODE_CELLS = 3;
const VALUE = 1;
const NEXT = 2;
const NONE = -1;
/** Up to 8 nodes, comparing every key is quicker than hashing one. */
const MAX_SCANNED_CELLS = 8 * NODE_CELLS;
const MAX_ARRAY_BITS = 26;
export const MAX_ARRAY_SIZE: number = 1 << MAX_ARRAY_BITS;
/** Twice as many nodes would pass V8's limit on an array, which ends the process. */
const MAX_NODE_BITS = 25;
/** `new Array` makes a dictionary of anything longer. */
const MAX_NEW_ARRAY = 1 << 25;
const CELL_BYTES = 8;
/** Shared, and never written: a table makes nodes of its own before it stores a key. */
const NO_NODES: Value[] = [];

/** What a table asks before it grows. */
export interface Budget {
  reserve(bytes: number): void;
}

export function nils(count: number): Value[] {
  if (count > MAX_NEW_ARRAY) return nils(count >> 1).concat(nils(count - (count >> 1)));
  const values: Value[] = new Array(count);
  for (let i = 0; i < count; i++) values[i] = undefined;
  return values;
}

/** At its peak, in `nils`. */
export function bytesOfCells(count: number): number {
  return count * CELL_BYTES * (count > MAX_NEW_ARRAY ? 2 : 1);
}

function freeNodes(bits: number): Value[] {
  const nodes = nils(NODE_CELLS << bits);
  for (let node = 0; node < nodes.length; node += NODE_CELLS) nodes[node + NEXT] = NONE;
  return nodes;
}

/** Copying one of these is the quickest way to make a few nodes. */
const FEW_FREE_NODES = [0, 1, 2, 3, 4].map(freeNodes);

function ceilLog2(value: number): number {
  return 32 - Math.clz32(value - 1);
}

function bytesOfNodes(keyCount: number): number {
  if (keyCount > 1 << MAX_NODE_BITS) throw new LibraryError('table overflow');
  return keyCount === 0 ? 0 : bytesOfCells(NODE_CELLS << ceilLog2(keyCount));
}

function isArrayKey(key: Value): key is number {
  return typeof key === 'number' && (key | 0) === key && key > 0 && key <= MAX_ARRAY_SIZE;
}

export class LuaTable {
  metatable: LuaTable | undefined = undefined;
  isReadOnly = false;
  private nodes: Value[] = NO_NODES;
  /** No node from this offset on is free. */
  private lastFree = 0;
  /** Of the keys that are objects. */
  private identities: Identities | undefined = undefined;

  /** Takes the array over. Its length is the size of the array part, whose cells may be nil. */
  constructor(public array: Value[] = []) {}

  static sized(arraySize: number, keyCount: number): LuaTable {
    const table = new LuaTable(nils(arraySize));
    table.makeNodes(keyCount);
    return table;
  }

  static of(fields: Readonly<Record<string, Value>>): LuaTable {
    const table = new LuaTable();
    for (const key in fields) table.set(key, fields[key]);
    return table;
  }

  /** A table of one field. */
  static with(key: string, value: Value): LuaTable {
    const table = new LuaTable();
    table.nodes = [key, value, NONE];
    return table;
  }

  /** The same keys in the same places. For a table with no array part, whose keys are not objects. */
  copyNodes(): LuaTable {
    const table = new LuaTable();
    table.nodes = this.nodes.slice();
    table.lastFree = this.lastFree;
    return table;
  }

  /** False means that every key is an index of the array part. */
  get hasNodes(): boolean {
    return this.nodes.length > 0;
  }

  get(key: Value): Value {
    if (typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length) {
      return this.array[key - 1];
    }
    const node = this.find(key);
    return node === NONE ? undefined : this.nodes[node + VALUE];
  }

  /** `budget` is for a table that can grow to any size. */
  set(key: Value, value: Value, budget?: Budget): void {
    if (this.isReadOnly) throw new LibraryError(READ_ONLY_TABLE);
    if (typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length) {
      this.array[key - 1] = value;
      return;
    }
    const node = this.find(key);
    if (node === NONE) this.insert(key, value, budget);
    else this.nodes[node + VALUE] = value;
  }

  /** For the host: changes the value of a key that is no index, even in a read-only table. */
  replaceAt(position: number, value: Value): void {
    this.nodes[(position - 1 - this.array.length) * NODE_CELLS + VALUE] = value;
  }

  /** For a constructor whose last expression gave more values than there was room for. */
  growArray(size: number): void {
    const { array, nodes } = this;
    if (size <= array.length) return;
    while (array.length < size) array.push(undefined);
    this.makeNodes(nodes.length / NODE_CELLS);
    this.reinsert(nodes);
  }

  /** A border: an index whose value is not nil, while the next one's is. */
  get length(): number {
    let present = 0;
    let absent = this.array.length;
    if (absent === 0 || this.array[absent - 1] !== undefined) {
      if (this.nodes.length === 0) return absent;
      for (present = absent++; this.get(absent) !== undefined; absent *= 2) {
        if (absent > MAX_ARRAY_SIZE) return this.firstBorder();
        present = absent;
      }
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  /** The position of the first entry after `position`, or 0 at the end. A traversal starts from 0. */
  advance(position: number): number {
    const { array, nodes } = this;
    let at = position;
    while (at < array.length) if (array[at++] !== undefined) return at;
    for (let node = (at - array.length) * NODE_CELLS; node < nodes.length; node += NODE_CELLS) {
      at++;
      if (nodes[node + VALUE] !== undefined) return at;
    }
    return 0;
  }

  keyAt(position: number): Value {
    const beyond = position - 1 - this.array.length;
    return beyond < 0 ? position : this.nodes[beyond * NODE_CELLS];
  }

  valueAt(position: number): Value {
    const beyond = position - 1 - this.array.length;
    return beyond < 0 ? this.array[position - 1] : this.nodes[beyond * NODE_CELLS + VALUE];
  }

  /** Undefined for a key that the table does not have. */
  positionOf(key: Value): number | undefined {
    if (key === undefined) return 0;
    if (isArrayKey(key) && key <= this.array.length) return key;
    const node = this.find(key);
    return node === NONE ? undefined : this.array.length + 1 + node / NODE_CELLS;
  }

  private firstBorder(): number {
    let border = 0;
    while (this.get(border + 1) !== undefined) border++;
    return border;
  }

  private find(key: Value): number {
    const { nodes } = this;
    if (key === undefined) return NONE;
    if (nodes.length <= MAX_SCANNED_CELLS) {
      for (let node = 0; node < nodes.length; node += NODE_CELLS) if (nodes[node] === key) return node;
      return NONE;
    }
    let node = this.homeOf(key);
    while (node !== NONE && nodes[node] !== key) node = nodes[node + NEXT] as number;
    return node;
  }

  private homeOf(key: Value): number {
    const hashed = typeof key === 'object' || typeof key === 'function' ? this.identityOf(key) : (key ?? 0);
    return hashOf(hashed, (this.nodes.length / NODE_CELLS) | 0) * NODE_CELLS;
  }

  private identityOf(key: object): number {
    this.identities ??= new Identities();
    return this.identities.of(key);
  }

  /** A key takes its home node, unless the key that is there is at home too. */
  private insert(key: Value, value: Value, budget?: Budget): void {
    if (key === undefined) throw new LibraryError('table index is nil');
    if (Number.isNaN(key)) throw new LibraryError('table index is NaN');
    const { nodes } = this;
    let node = nodes.length === 0 ? NONE : this.homeOf(key);
    if (node === NONE || nodes[node + VALUE] !== undefined) {
      const free = this.takeFreeNode();
      if (free === NONE) {
        this.resizeFor(key, budget);
        return this.set(key, value);
      }
      const occupantHome = this.homeOf(nodes[node]);
      if (occupantHome === node) {
        nodes[free + NEXT] = nodes[node + NEXT];
        nodes[node + NEXT] = free;
        node = free;
      } else this.evict(node, occupantHome, free);
    }
    nodes[node] = key;
    nodes[node + VALUE] = value;
  }

  private evict(node: number, chain: number, free: number): void {
    const { nodes } = this;
    let previous = chain;
    while (nodes[previous + NEXT] !== node) previous = nodes[previous + NEXT] as number;
    nodes[previous + NEXT] = free;
    for (let cell = 0; cell < NODE_CELLS; cell++) nodes[free + cell] = nodes[node + cell];
    nodes[node + NEXT] = NONE;
  }

  private takeFreeNode(): number {
    while (this.lastFree > 0) {
      this.lastFree -= NODE_CELLS;
      if (this.nodes[this.lastFree] === undefined) return this.lastFree;
    }
    return NONE;
  }

  private makeNodes(keyCount: number): void {
    const bits = ceilLog2(keyCount);
    if (keyCount === 0) this.nodes = NO_NODES;
    else this.nodes = bits < FEW_FREE_NODES.length ? FEW_FREE_NODES[bits].slice() : freeNodes(bits);
    this.lastFree = this.nodes.length;
  }

  private resizeFor(newKey: Value, budget: Budget | undefined): void {
    const { array, nodes } = this;
    let keyCount = 1;
    let hasIndexes = isArrayKey(newKey) || array.length > 0;
    for (let node = 0; node < nodes.length; node += NODE_CELLS) {
      if (nodes[node + VALUE] === undefined) continue;
      keyCount++;
      hasIndexes ||= isArrayKey(nodes[node]);
    }
    if (hasIndexes) this.repartition(newKey, keyCount, budget);
    else {
      budget?.reserve(bytesOfNodes(keyCount));
      this.makeNodes(keyCount);
    }
    this.reinsert(nodes);
  }

  private reinsert(nodes: readonly Value[]): void {
    for (let node = nodes.length - NODE_CELLS; node >= 0; node -= NODE_CELLS) {
      const key = nodes[node];
      const value = nodes[node + VALUE];
      if (value === undefined) continue;
      if (isArrayKey(key) && key <= this.array.length) this.array[key - 1] = value;
      else this.insert(key, value);
    }
  }

  /** The array part becomes the largest power of two that is more than half full. Leaves the nodes empty. */
  private repartition(newKey: Value, otherKeys: number, budget: Budget | undefined): void {
    const { array } = this;
    const counts = this.countIndexes(newKey);
    let size = 0;
    let inArray = 0;
    for (let bits = 0, below = 0; bits < counts.length; bits++) {
      below += counts[bits];
      if (counts[bits] === 0 || below <= (1 << bits) / 2) continue;
      size = 1 << bits;
      inArray = below;
    }
    let keyCount = otherKeys;
    for (let i = 0; i < array.length; i++) if (array[i] !== undefined) keyCount++;
    budget?.reserve(bytesOfNodes(keyCount - inArray) + (size === array.length ? 0 : bytesOfCells(size)));
    this.makeNodes(keyCount - inArray);
    if (size === array.length) return;
    this.array = nils(size);
    for (let i = 0; i < size && i < array.length; i++) this.array[i] = array[i];
    for (let i = size; i < array.length; i++) if (array[i] !== undefined) this.insert(i + 1, array[i]);
  }

  /** How many integer keys there are above each power of two and up to the next. */
  private countIndexes(newKey: Value): number[] {
    const counts: number[] = [];
    const count = (key: Value): void => {
      if (!isArrayKey(key)) return;
      const bits = ceilLog2(key);
      while (counts.length <= bits) counts.push(0);
      counts[bits]++;
    };
    for (let at = this.advance(0); at > 0; at = this.advance(at)) count(this.keyAt(at));
    count(newKey);
    return counts;
  }
}
