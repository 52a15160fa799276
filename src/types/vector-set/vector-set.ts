// A vector set is a header in its entry, and the nodes of a graph with their names.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Handle, offsetOf } from '../../memory/memory';
import type { Entry } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { type SlotVisitor, visitHandleAt } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import type { Graph } from '../../vectors/graph';
import { NODES_HEADER_BYTES, Nodes } from '../../vectors/nodes';
import { type Quantization, storedBytes } from '../../vectors/spaces/quantized-space';
import { NameOrder } from './name-order';
import { NameTable } from './name-table';
import { attributesOf, FIELD_BYTES, Field, nameOf, storeText } from './texts';

export const MAX_DIMENSIONS = 65_536;
export const DEFAULT_M = 16;
export const MAX_M = 4096;

const DIMENSIONS_AT = 0;
const INPUT_DIMENSIONS_AT = 4;
const QUANTIZATION_AT = 8;
const M_AT = 10;
const MATRIX_AT = 12;
const SERIAL_AT = 16;
const ATTRIBUTE_COUNT_AT = 20;
const LAST_ID_AT = 24;
const ROOT_AT = 32;
const NODES_AT = 36;
export const VECTOR_SET_BYTES: number = NODES_AT + NODES_HEADER_BYTES;

/** What is fixed when a set is made. */
export interface Shape {
  readonly dimensions: number;
  /** Those of a vector before REDUCE projects it, or 0 for a set that takes vectors as they are. */
  readonly inputDimensions: number;
  readonly quantization: Quantization;
  readonly m: number;
}

export class VectorSet implements Value, Shape {
  readonly nodes: Nodes;
  private readonly block: Block;
  private readonly start: number;

  constructor(readonly entry: Entry) {
    const { block, valueStart } = entry;
    this.block = block;
    this.start = valueStart;
    const vectorBytes = storedBytes(this.quantization, this.dimensions);
    this.nodes = new Nodes(entry.storage.memory, block, valueStart + NODES_AT, vectorBytes, FIELD_BYTES);
  }

  /** For an empty value. The view that it returns takes the place of any other. */
  static shape(entry: Entry, { dimensions, inputDimensions, quantization, m }: Shape): VectorSet {
    const { block, valueStart } = entry;
    block.setInt32(valueStart + DIMENSIONS_AT, dimensions, true);
    block.setInt32(valueStart + INPUT_DIMENSIONS_AT, inputDimensions, true);
    block.setUint8(valueStart + QUANTIZATION_AT, quantization);
    block.setUint16(valueStart + M_AT, m, true);
    entry.flags |= OWNS_SLOTS;
    return new VectorSet(entry);
  }

  get encoding(): string {
    return 'raw';
  }

  get isSpent(): boolean {
    return Nodes.sizeAt(this.block, this.start + NODES_AT) === 0;
  }

  get dimensions(): number {
    return this.block.getInt32(this.start + DIMENSIONS_AT, true);
  }

  get inputDimensions(): number {
    return this.block.getInt32(this.start + INPUT_DIMENSIONS_AT, true);
  }

  get quantization(): Quantization {
    return this.block.getUint8(this.start + QUANTIZATION_AT);
  }

  get m(): number {
    return this.block.getUint16(this.start + M_AT, true);
  }

  /** NULL, unless the set was loaded with a projection that is not the usual one. */
  get matrix(): Handle {
    return this.block.getInt32(this.start + MATRIX_AT, true);
  }

  set matrix(handle: Handle) {
    this.block.setInt32(this.start + MATRIX_AT, handle, true);
  }

  /** Among the server's sets, from 1. */
  get serial(): number {
    return this.block.getUint32(this.start + SERIAL_AT, true);
  }

  set serial(serial: number) {
    this.block.setUint32(this.start + SERIAL_AT, serial, true);
  }

  /** How many elements have attributes. */
  get attributeCount(): number {
    return this.block.getInt32(this.start + ATTRIBUTE_COUNT_AT, true);
  }

  /** Redis gives a node a new id with each vector, from 1. Only the last is kept. */
  get lastId(): number {
    return this.block.getFloat64(this.start + LAST_ID_AT, true);
  }

  set lastId(id: number) {
    this.block.setFloat64(this.start + LAST_ID_AT, Math.min(id, Number.MAX_SAFE_INTEGER), true);
  }

  get order(): NameOrder {
    return new NameOrder(this.nodes, this.block, this.start + ROOT_AT);
  }

  /** The element's node, or NO_NODE. */
  find(name: Slice): number {
    return new NameTable(this.nodes).find(name, this.entry.storage.hasher.of(name));
  }

  nameOf(node: number): Slice {
    return nameOf(this.nodes, node);
  }

  attributesOf(node: number): Slice | undefined {
    return attributesOf(this.nodes, node);
  }

  /** Where a node's stored vector is. */
  vectorOf(node: number): [block: Block, at: number] {
    const handle = this.nodes.handleOf(node);
    return [this.nodes.memory.block(handle), offsetOf(handle)];
  }

  /** Adds an element that is missing, on the node that `addNode` makes. If memory runs out, nothing has changed. */
  add(name: Slice, attributes: Slice | undefined, addNode: () => number): number {
    const { nodes } = this;
    const { memory, hasher } = this.entry.storage;
    const text = storeText(memory, name, attributes);
    let node: number;
    try {
      node = addNode();
    } catch (error) {
      memory.free(text);
      throw error;
    }
    nodes.set(node, Field.Text, text);
    nodes.set(node, Field.Hash, hasher.of(name));
    new NameTable(nodes).add(node);
    this.order.add(node);
    if (attributes) this.countAttributes(1);
    return node;
  }

  /** Empty ones stand for none. */
  setAttributes(node: number, attributes: Slice): void {
    const { nodes } = this;
    const kept = attributes.length > 0 ? attributes : undefined;
    const text = storeText(nodes.memory, this.nameOf(node), kept);
    this.dropText(node);
    nodes.set(node, Field.Text, text);
    if (kept) this.countAttributes(1);
  }

  remove(node: number, graph: Graph): void {
    new NameTable(this.nodes).remove(node);
    this.order.remove(node);
    this.dropText(node);
    graph.remove(node);
  }

  /** See `SlotOwner`. */
  visitSlots(cursor: number, visit: SlotVisitor): number {
    const { nodes } = this;
    if (cursor === 0) visitHandleAt(this.block, this.start + MATRIX_AT, visit);
    return nodes.visitSlots(cursor, visit, (node) =>
      nodes.set(node, Field.Text, visit(nodes.get(node, Field.Text))),
    );
  }

  private dropText(node: number): void {
    if (this.attributesOf(node)) this.countAttributes(-1);
    this.nodes.memory.free(this.nodes.get(node, Field.Text));
  }

  private countAttributes(change: number): void {
    this.block.setInt32(this.start + ATTRIBUTE_COUNT_AT, this.attributeCount + change, true);
  }
}
