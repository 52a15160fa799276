// A merging t-digest (Dunning and Ertl, 2019). New numbers are appended as centroids of their own. When there are too
// many, or an answer needs them in order, all are sorted and neighbours joined.
//
// So, as in Redis, reading may compress. That is not propagated, and needs no memory of the store's. A replica has the
// same count and extremes as its primary, and estimates that are as good, but not always the same ones.

import { OUT_OF_MEMORY } from '../../../base/errors';
import { INT32_MAX } from '../../../base/numbers/int64';
import { type Handle, NULL, VISIT_EFFORT } from '../../../memory/memory';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import { ModuleValue } from '../shared/module-value';
import { CENTROID_BYTES, Centroids } from './centroids';
import { Distribution } from './distribution';

/** The header's doubles. "Merged" centroids are the sorted ones, which come first. */
export enum Field {
  Compression,
  Min,
  Max,
  MergedCount,
  UnmergedCount,
  MergedWeight,
  UnmergedWeight,
  Compressions,
}

const DOUBLE_BYTES = 8;
const SLOT_AT = (Field.Compressions + 1) * DOUBLE_BYTES;
export const T_DIGEST_BYTES: number = SLOT_AT + 4;

/** Counts are replied as 64-bit integers. */
export const WEIGHT_LIMIT: number = 2 ** 63;
const MIN_ROOM = 8;
const MAX_ROOM = 2 ** 26;

/** The most centroids that it keeps. Room for them is taken as they come. */
export function capacityFor(compression: number): number {
  return 6 * Math.trunc(compression) + 10;
}

export function isSoundCompression(compression: number): boolean {
  return compression > 0 && capacityFor(compression) <= INT32_MAX;
}

export class TDigest extends ModuleValue {
  get(field: Field): number {
    return this.entry.block.getFloat64(this.entry.valueStart + field * DOUBLE_BYTES, true);
  }

  set(field: Field, value: number): void {
    this.entry.block.setFloat64(this.entry.valueStart + field * DOUBLE_BYTES, value, true);
  }

  get capacity(): number {
    return capacityFor(this.get(Field.Compression));
  }

  /** How many numbers it has been given. */
  get weight(): number {
    return this.get(Field.MergedWeight) + this.get(Field.UnmergedWeight);
  }

  /** Good until it is given more. */
  get centroids(): Centroids {
    return new Centroids(this.entry.storage.memory, this.slot);
  }

  /** Empties it. */
  reset(compression: number): void {
    const { block, valueStart, storage } = this.entry;
    storage.memory.freeIfAny(this.slot);
    block.bytes.fill(0, valueStart, valueStart + T_DIGEST_BYTES);
    this.set(Field.Compression, compression);
    this.set(Field.Min, Number.MAX_VALUE);
    this.set(Field.Max, -Number.MAX_VALUE);
  }

  /** Takes now the memory that adding so many could need, so that none of them fails. */
  prepareFor(additions: number): void {
    const { count } = this;
    this.makeRoom(Math.min(count + additions, Math.max(this.capacity, count + 1)));
  }

  add(mean: number, weight: number): void {
    if (this.count >= this.capacity - 1) this.compress();
    const { count } = this;
    this.makeRoom(count + 1);
    this.centroids.set(count, mean, weight);
    if (mean < this.get(Field.Min)) this.set(Field.Min, mean);
    if (mean > this.get(Field.Max)) this.set(Field.Max, mean);
    this.increase(Field.UnmergedCount, 1);
    this.increase(Field.UnmergedWeight, weight);
  }

  /** Adds all of another digest. */
  absorb(other: TDigest): void {
    this.compress();
    const { means, weights } = other.distribution();
    for (const [i, mean] of means.entries()) this.add(mean, weights[i]);
  }

  /** Compresses, and returns a copy of the result. */
  distribution(): Distribution {
    this.compress();
    const { count, centroids } = this;
    const means: number[] = [];
    const weights: number[] = [];
    for (let i = 0; i < count; i++) {
      means.push(centroids.mean(i));
      weights.push(centroids.weight(i));
    }
    this.entry.storage.memory.spend(count * CENTROID_BYTES);
    return new Distribution(means, weights, this.get(Field.Min), this.get(Field.Max));
  }

  makeRoom(count: number): void {
    const { entry, slot } = this;
    const { memory } = entry.storage;
    const room = slot === NULL ? 0 : Math.floor(memory.capacity(slot) / CENTROID_BYTES);
    if (count <= room) return;
    if (count > MAX_ROOM) throw OUT_OF_MEMORY;
    const bytes =
      Math.max(count, Math.min(Math.max(MIN_ROOM, 2 * room), this.capacity, MAX_ROOM)) * CENTROID_BYTES;
    const grown =
      slot === NULL ? memory.allocate(bytes) : memory.reallocate(slot, bytes, room * CENTROID_BYTES);
    entry.block.setInt32(entry.valueStart + SLOT_AT, grown, true);
    entry.flags |= OWNS_SLOTS;
  }

  visitSlot(visit: SlotVisitor): void {
    visitHandleAt(this.entry.block, this.entry.valueStart + SLOT_AT, visit);
  }

  private get slot(): Handle {
    return this.entry.block.getInt32(this.entry.valueStart + SLOT_AT, true);
  }

  private get count(): number {
    return this.get(Field.MergedCount) + this.get(Field.UnmergedCount);
  }

  private compress(): void {
    if (this.get(Field.UnmergedCount) === 0) return;
    const { centroids, count, weight } = this;
    centroids.sort(this.get(Field.MergedCount), count);
    this.set(Field.MergedCount, centroids.compress(count, weight, this.get(Field.Compression)));
    this.set(Field.MergedWeight, weight);
    this.set(Field.UnmergedCount, 0);
    this.set(Field.UnmergedWeight, 0);
    this.increase(Field.Compressions, 1);
    this.entry.storage.memory.spend(count * VISIT_EFFORT);
  }

  private increase(field: Field, amount: number): void {
    this.set(field, this.get(field) + amount);
  }
}
