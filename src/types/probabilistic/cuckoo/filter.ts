// Every choice here, from which layer is tried first to when layers are compacted, is Redis's, so that the same
// commands leave the same bytes.

import { VISIT_EFFORT } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { SHEET_LINK_BYTES } from '../shared/sheet';
import { Sketch } from '../shared/sketch';
import { EMPTY, Layer, NOWHERE, type Token } from './layer';
import { layerBytes, type Shape } from './shape';

const ITEMS_AT = 0;
const DELETES_AT = 8;
const BUCKET_SIZE_AT = 16;
const MAX_ITERATIONS_AT = 18;
const EXPANSION_AT = 20;
export const CUCKOO_HEADER_BYTES = 24;

/** Layers are compacted once deletes have passed this share of the items. */
const DELETES_TO_COMPACT = 0.1;

/** Each sheet is a layer. */
export class CuckooFilter extends Sketch {
  constructor(entry: Entry) {
    super(entry, CUCKOO_HEADER_BYTES, SHEET_LINK_BYTES);
  }

  get shape(): Shape {
    const { bucketSize, maxIterations, items, deletes, sheetCount: layers } = this;
    const expansion = this.entry.block.getUint16(this.entry.valueStart + EXPANSION_AT, true);
    return {
      bucketSize,
      maxIterations,
      expansion,
      buckets: this.sheet(0).length / bucketSize,
      layers,
      items,
      deletes,
    };
  }

  /** Adds the layers that it lacks, empty. */
  setShape(shape: Shape): void {
    while (this.sheetCount < shape.layers) this.addSheet(layerBytes(shape, this.sheetCount));
    const { block, valueStart } = this.entry;
    block.setUint16(valueStart + BUCKET_SIZE_AT, shape.bucketSize, true);
    block.setUint16(valueStart + MAX_ITERATIONS_AT, shape.maxIterations, true);
    block.setUint16(valueStart + EXPANSION_AT, shape.expansion, true);
    this.items = shape.items;
    this.deletes = shape.deletes;
  }

  has(token: Token): boolean {
    for (let index = this.sheetCount - 1; index >= 0; index--) {
      if (this.layer(index).find(token, token.fingerprint) !== NOWHERE) return true;
    }
    return false;
  }

  count(token: Token): number {
    let count = 0;
    for (let index = this.sheetCount - 1; index >= 0; index--) count += this.layer(index).count(token);
    return count;
  }

  /** Returns whether there was room. If not, nothing has changed. */
  add(token: Token): boolean {
    const newest = this.sheetCount - 1;
    let isPlaced = false;
    for (let index = newest; index >= 0 && !isPlaced; index--) isPlaced = this.layer(index).place(token);
    if (!isPlaced) {
      this.entry.storage.memory.spend(this.maxIterations * VISIT_EFFORT);
      isPlaced = this.layer(newest).displace(token, this.maxIterations);
    }
    if (isPlaced) this.items++;
    return isPlaced;
  }

  /** Returns whether it was there. */
  delete(token: Token): boolean {
    for (let index = this.sheetCount - 1; index >= 0; index--) {
      const layer = this.layer(index);
      const offset = layer.find(token, token.fingerprint);
      if (offset === NOWHERE) continue;
      layer.sheet.exchange(offset, EMPTY);
      // Chunks may have brought more items than their header stated.
      this.items = Math.max(0, this.items - 1);
      this.deletes++;
      if (this.sheetCount > 1 && this.deletes > this.items * DELETES_TO_COMPACT) this.compact(false);
      return true;
    }
    return false;
  }

  /** From the newest layer down. Unless it `isThorough`, it stops at the first that cannot be emptied. */
  compact(isThorough: boolean): void {
    for (let index = this.sheetCount - 1; index > 0; index--) {
      const isEmptied = this.drain(index);
      if (isEmptied && index === this.sheetCount - 1) this.removeSheet(index);
      if (!isEmptied && !isThorough) break;
    }
    this.deletes = 0;
  }

  /** Moves a layer's items to the oldest that have room, and returns whether all found some. */
  private drain(index: number): boolean {
    const older = Array.from({ length: index }, (_, i) => this.layer(i));
    const layer = this.layer(index);
    const { sheet } = layer;
    let isEmptied = true;
    for (let offset = sheet.skipZeros(0); offset < sheet.length; offset = sheet.skipZeros(offset + 1)) {
      const token = layer.tokenAt(offset);
      sheet.own(offset);
      if (older.some((it) => it.place(token))) sheet.exchange(offset, EMPTY);
      else isEmptied = false;
    }
    this.entry.storage.memory.spend(sheet.length);
    return isEmptied;
  }

  private layer(index: number): Layer {
    return new Layer(this.sheet(index), this.bucketSize);
  }

  private get bucketSize(): number {
    return this.entry.block.getUint16(this.entry.valueStart + BUCKET_SIZE_AT, true);
  }

  private get maxIterations(): number {
    return this.entry.block.getUint16(this.entry.valueStart + MAX_ITERATIONS_AT, true);
  }

  private get items(): number {
    return this.entry.block.getFloat64(this.entry.valueStart + ITEMS_AT, true);
  }

  private set items(items: number) {
    this.entry.block.setFloat64(this.entry.valueStart + ITEMS_AT, items, true);
  }

  private get deletes(): number {
    return this.entry.block.getFloat64(this.entry.valueStart + DELETES_AT, true);
  }

  private set deletes(deletes: number) {
    this.entry.block.setFloat64(this.entry.valueStart + DELETES_AT, deletes, true);
  }
}
