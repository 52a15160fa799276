// 65,536 bits of a compressed bitmap, at least one of them set, in one slot that may be shared with a fork:
//
//   4 bytes   how many are set
//   2 bytes   the length of its list
//   2 bytes   its form
//   then a sorted list of 16-bit positions, or the bits themselves as in a string

import { moveBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { ignoreShortage } from '../../../base/errors';
import { type Handle, NULL } from '../../../memory/memory';
import { SlotView } from '../../../store/rows/slot-view';
import { countBits, findBit, flipBit, getBit } from '../bits';
import {
  addRun,
  CONTAINER_BITS,
  CONTAINER_BYTES,
  countInRuns,
  drawRuns,
  type Edges,
  edgesIn,
  hasMoreEdgesThan,
} from './edges';

export enum Form {
  /** The list has each set bit. */
  Positions,
  /** The list has each bit that differs from the one before it. */
  Runs,
  Bits,
}

const LENGTH_AT = 4;
const FORM_AT = 6;
const CONTENT_AT = 8;
const POSITION_BYTES = 2;
/** A longer list would be larger than the bits. */
const MAX_LENGTH = CONTAINER_BYTES / POSITION_BYTES;
/** A container that a write gives a new form is far from needing another. */
const MAX_REFORMED_LENGTH = MAX_LENGTH / 2;

export class Container extends SlotView {
  /** Turns to a new container in the smallest form. Returns its handle, or NULL if there are no runs. */
  createFromRuns(edges: Edges, maxLength: number = MAX_LENGTH): Handle {
    const count = countInRuns(edges);
    if (count === 0) return NULL;
    const listedEdges = edges[edges.length - 1] === CONTAINER_BITS ? edges.length - 1 : edges.length;
    if (Math.min(count, listedEdges) > maxLength) {
      drawRuns(edges, this.create(Form.Bits, count, 0).bits);
    } else if (listedEdges < count) {
      this.create(Form.Runs, count, listedEdges);
      for (let i = 0; i < listedEdges; i++) this.list(i, edges[i]);
    } else {
      this.create(Form.Positions, count, count);
      for (let i = 0, listed = 0; i < edges.length; i += 2) {
        for (let position = edges[i]; position < edges[i + 1]; position++) this.list(listed++, position);
      }
    }
    return this.handle;
  }

  /** The same from a container's worth of bytes. */
  createFromBits(bytes: Slice): Handle {
    const count = countBits(bytes, 0, CONTAINER_BITS - 1);
    if (count === 0) return NULL;
    if (count <= MAX_LENGTH || !hasMoreEdgesThan(MAX_LENGTH, bytes))
      return this.createFromRuns(edgesIn(bytes));
    const { block, start } = this.create(Form.Bits, count, 0).bits;
    bytes.copyTo(block, start);
    return this.handle;
  }

  get form(): Form {
    return this.block.getUint8(this.start + FORM_AT);
  }

  /** Of set bits. */
  get count(): number {
    return this.block.getInt32(this.start, true);
  }

  private set count(count: number) {
    this.block.setInt32(this.start, count, true);
  }

  /** Of its list. */
  get length(): number {
    return this.block.getUint16(this.start + LENGTH_AT, true);
  }

  private set length(length: number) {
    this.block.setUint16(this.start + LENGTH_AT, length, true);
  }

  /** Only in that form. */
  get bits(): Slice {
    return new Slice(this.block, this.start + CONTENT_AT, CONTAINER_BYTES);
  }

  get edges(): Edges {
    const { form, length } = this;
    if (form === Form.Bits) return edgesIn(this.bits);
    const edges: Edges = [];
    if (form === Form.Positions) for (let i = 0; i < length; i++) addRun(edges, this.at(i), this.at(i) + 1);
    else for (let i = 0; i < length; i += 2) edges.push(this.at(i), this.at(i + 1));
    return edges;
  }

  get(position: number): boolean {
    const { form } = this;
    if (form === Form.Bits) return getBit(this.bits, position);
    return form === Form.Runs
      ? this.countBelow(position + 1) % 2 === 1
      : this.at(this.countBelow(position)) === position;
  }

  /** The set bits from `first` through `last`. */
  countBetween(first: number, last: number): number {
    if (last - first === CONTAINER_BITS - 1) return this.count;
    if (this.form === Form.Bits) return countBits(this.bits, first, last);
    if (this.form === Form.Positions) return this.countBelow(last + 1) - this.countBelow(first);
    return countInRuns(this.edges.map((edge) => Math.max(first, Math.min(edge, last + 1))));
  }

  /** The first position from `first` on with this value, or CONTAINER_BITS. */
  find(value: boolean, first: number): number {
    if (this.form === Form.Bits) {
      const found = findBit(this.bits, value, first, CONTAINER_BITS - 1);
      return found < 0 ? CONTAINER_BITS : found;
    }
    if (this.form === Form.Runs) {
      const passed = this.countBelow(first + 1);
      return (passed % 2 === 1) === value ? first : this.at(passed);
    }
    let index = this.countBelow(first);
    if (value) return this.at(index);
    let position = first;
    while (position < CONTAINER_BITS && this.at(index++) === position) position++;
    return position;
  }

  /** It may leave no bit set. If memory runs out, no bit has changed, but the container may have moved. */
  flip(position: number): void {
    if (this.length + 2 > MAX_LENGTH) this.reform();
    const { form, length } = this;
    const change = this.get(position) ? -1 : 1;
    this.makeWritable(bytesFor(form, length + (form === Form.Runs ? 2 : change)));
    this.count += change;
    if (form === Form.Bits) {
      flipBit(this.bits, position);
      if (this.count <= MAX_REFORMED_LENGTH || this.count === CONTAINER_BITS) this.tryToReform();
      return;
    }
    this.toggle(position);
    if (form === Form.Runs && position + 1 < CONTAINER_BITS) this.toggle(position + 1);
    if (this.length < length) this.trim();
  }

  get usedBytes(): number {
    return bytesFor(this.form, this.length);
  }

  private create(form: Form, count: number, length: number): this {
    this.open(this.memory.allocate(bytesFor(form, length)));
    this.block.setUint8(this.start + FORM_AT, form);
    this.count = count;
    this.length = length;
    return this;
  }

  /** Past the end of the list comes CONTAINER_BITS. */
  private at(index: number): number {
    return index < this.length ? this.block.getUint16(this.offsetAt(index), true) : CONTAINER_BITS;
  }

  private list(index: number, position: number): void {
    this.block.setUint16(this.offsetAt(index), position, true);
  }

  private offsetAt(index: number): number {
    return this.start + CONTENT_AT + index * POSITION_BYTES;
  }

  /** In the list. */
  private countBelow(position: number): number {
    let from = 0;
    for (let to = this.length; from < to; ) {
      const middle = (from + to) >>> 1;
      if (this.block.getUint16(this.offsetAt(middle), true) < position) from = middle + 1;
      else to = middle;
    }
    return from;
  }

  /** Takes the position out of the list, or puts it in. */
  private toggle(position: number): void {
    const index = this.countBelow(position);
    const isListed = this.at(index) === position;
    const [from, to] = isListed ? [index + 1, index] : [index, index + 1];
    moveBytes(this.block, this.offsetAt(from), this.offsetAt(to), (this.length - from) * POSITION_BYTES);
    this.length += to - from;
    if (!isListed) this.list(index, position);
  }

  private reform(): void {
    const { handle } = this;
    this.createFromRuns(this.edges, MAX_REFORMED_LENGTH);
    this.memory.free(handle);
  }

  /** Where that would only save memory. */
  private tryToReform(): void {
    try {
      if (this.count > 0) this.reform();
    } catch (error) {
      ignoreShortage(error);
    }
  }
}

function bytesFor(form: Form, length: number): number {
  return CONTENT_AT + (form === Form.Bits ? CONTAINER_BYTES : length * POSITION_BYTES);
}
