import type { Entry } from '../../values/entry';
import type { Value, ValueType } from '../../values/value-type';
import { type ObjectType, STEP_ELEMENTS, type Steps } from '../format';
import type { Packing } from '../packings';
import type { RdbReader } from '../reader';
import type { RdbWriter } from '../writer';

/** How one kind of collection is written, and all the ways that it has ever been. */
export interface Codec<View extends Value> {
  readonly type: ValueType<View>;
  objectType(value: View): ObjectType;
  write(out: RdbWriter, value: View): Steps;
  /** Each fills an empty value. */
  readonly readers: {
    readonly [Type in ObjectType]?: { read(input: RdbReader, value: View): Steps }['read'];
  };
}

/** How many of a collection's elements make a step: fewer where they are long. */
export function elementsPerStep(entry: Entry, size: number): number {
  return Math.max(1, Math.min(STEP_ELEMENTS, Math.floor((STEP_BYTES * size) / entry.bytes)));
}

const STEP_BYTES = 64 * 1024;

/** Follows a scan cursor from 0 back to 0. */
export function* scanInSteps(scan: (cursor: number) => number): Steps {
  for (let cursor = scan(0); cursor !== 0; cursor = scan(cursor)) yield;
}

/** Visits the positions below `size`, a range at a time. */
export function* walkInSteps(entry: Entry, size: number, walk: (from: number, to: number) => void): Steps {
  const count = elementsPerStep(entry, size);
  for (let from = 0; from < size; from += count) {
    if (from > 0) yield;
    walk(from, Math.min(size, from + count));
  }
}

/** Repeats an action that takes elements from the packing, until none is left. */
export function* unpack(packing: Packing, take: (packing: Packing) => void): Steps {
  for (let done = 1; !packing.isDone; done++) {
    take(packing);
    if (done % STEP_ELEMENTS === 0) yield;
  }
}
