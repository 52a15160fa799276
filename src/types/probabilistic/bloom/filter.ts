import type { Slice } from '../../../base/bytes/slice';
import type { Entry } from '../../../store/entries/entry';
import { SHEET_LINK_BYTES, type Sheet } from '../shared/sheet';
import { Sketch } from '../shared/sketch';
import { BitReader, BitWriter } from './bits';
import { type BitVisitor, type HashPair, hashNarrow, hashWide, walkBits, wrapFor } from './positions';
import { isSoundLayer, type LayerShape, MAX_HALVINGS, Option, planNextLayer, type Shape } from './shape';

const OPTIONS_AT = 0;
const EXPANSION_AT = 4;
export const BLOOM_HEADER_BYTES = 8;

/** A layer's row. From `CAPACITY_AT` on its fields are doubles. */
const HASHES_AT = SHEET_LINK_BYTES;
const POWER_OF_TWO_AT = HASHES_AT + 2;
const CAPACITY_AT = POWER_OF_TWO_AT + 2;
const ITEMS_AT = CAPACITY_AT + 8;
const WRAP_AT = ITEMS_AT + 8;
const ERROR_RATE_AT = WRAP_AT + 8;
const BITS_PER_ITEM_AT = ERROR_RATE_AT + 8;
const ROW_BYTES = BITS_PER_ITEM_AT + 8;

export enum Outcome {
  Added,
  Present,
  /** It is not there, and the newest layer has no room for it. */
  Full,
}

function usedBits(bytes: number, powerOfTwo: number): number {
  return powerOfTwo === 0 ? bytes * 8 : 2 ** powerOfTwo;
}

/** Each sheet is a layer. An item is in the filter if it is in any of them, and is added to the newest. */
export class BloomFilter extends Sketch {
  constructor(entry: Entry) {
    super(entry, BLOOM_HEADER_BYTES, ROW_BYTES);
  }

  get options(): number {
    return this.entry.block.getUint32(this.entry.valueStart + OPTIONS_AT, true);
  }

  get expansion(): number {
    return this.entry.block.getUint32(this.entry.valueStart + EXPANSION_AT, true);
  }

  get scales(): boolean {
    return (this.options & Option.NonScaling) === 0;
  }

  get shape(): Shape {
    const layers = Array.from({ length: this.sheetCount }, (_, index) => this.layer(index));
    return { options: this.options, expansion: this.expansion, layers };
  }

  /** Undefined if there can be no more. */
  get nextLayer(): LayerShape | undefined {
    const layer = planNextLayer(this.layer(this.sheetCount - 1), this.options, this.expansion);
    return isSoundLayer(layer) && this.sheetCount < MAX_HALVINGS ? layer : undefined;
  }

  /** For a filter that has a sheet for each layer, or none yet. */
  setShape({ options, expansion, layers }: Shape): void {
    this.entry.block.setUint32(this.entry.valueStart + OPTIONS_AT, options, true);
    this.entry.block.setUint32(this.entry.valueStart + EXPANSION_AT, expansion, true);
    for (const [index, layer] of layers.entries()) {
      if (index < this.sheetCount) this.setLayer(index, layer);
      else this.addLayer(layer);
    }
  }

  addLayer(layer: LayerShape): void {
    this.setLayer(this.addSheet(layer.bytes), layer);
  }

  has(item: Slice): boolean {
    return this.isBelow(this.sheetCount, this.hash(item));
  }

  add(item: Slice): Outcome {
    const hashes = this.hash(item);
    const newest = this.sheetCount - 1;
    if (this.isBelow(newest, hashes)) return Outcome.Present;
    const sheet = this.sheet(newest);
    const bits = new BitWriter(this.entry.storage, sheet, this.hashCountOf(newest));
    this.walk(newest, sheet, hashes, bits);
    if (bits.areAllSet()) return Outcome.Present;
    const { block } = this.entry;
    const row = this.rowAt(newest);
    const items = block.getFloat64(row + ITEMS_AT, true);
    if (items >= block.getFloat64(row + CAPACITY_AT, true)) return Outcome.Full;
    bits.setAll();
    block.setFloat64(row + ITEMS_AT, items + 1, true);
    return Outcome.Added;
  }

  private hash(item: Slice): HashPair {
    return this.options & Option.WideHashes ? hashWide(item) : hashNarrow(item);
  }

  /** Whether a layer before this one has the item. */
  private isBelow(end: number, hashes: HashPair): boolean {
    for (let index = end - 1; index >= 0; index--) {
      const sheet = this.sheet(index);
      if (this.walk(index, sheet, hashes, new BitReader(sheet, this.hashCountOf(index)))) return true;
    }
    return false;
  }

  private hashCountOf(index: number): number {
    return this.entry.block.getUint16(this.rowAt(index) + HASHES_AT, true);
  }

  private walk(index: number, sheet: Sheet, hashes: HashPair, visitor: BitVisitor): boolean {
    const { block } = this.entry;
    const row = this.rowAt(index);
    const bits = usedBits(sheet.length, block.getUint8(row + POWER_OF_TWO_AT));
    return walkBits(hashes, bits, block.getFloat64(row + WRAP_AT, true), visitor);
  }

  private layer(index: number): LayerShape {
    const { block } = this.entry;
    const row = this.rowAt(index);
    return {
      capacity: block.getFloat64(row + CAPACITY_AT, true),
      items: block.getFloat64(row + ITEMS_AT, true),
      errorRate: block.getFloat64(row + ERROR_RATE_AT, true),
      bitsPerItem: block.getFloat64(row + BITS_PER_ITEM_AT, true),
      hashes: this.hashCountOf(index),
      bytes: this.sheet(index).length,
      powerOfTwo: block.getUint8(row + POWER_OF_TWO_AT),
    };
  }

  private setLayer(index: number, layer: LayerShape): void {
    const { block } = this.entry;
    const row = this.rowAt(index);
    block.setFloat64(row + CAPACITY_AT, layer.capacity, true);
    block.setFloat64(row + ITEMS_AT, layer.items, true);
    block.setFloat64(row + ERROR_RATE_AT, layer.errorRate, true);
    block.setFloat64(row + BITS_PER_ITEM_AT, layer.bitsPerItem, true);
    block.setUint16(row + HASHES_AT, layer.hashes, true);
    block.setUint8(row + POWER_OF_TWO_AT, layer.powerOfTwo);
    block.setFloat64(row + WRAP_AT, wrapFor(usedBits(layer.bytes, layer.powerOfTwo)), true);
  }
}
