import type { Entry } from '../entries/entry';
import { STEP_ELEMENTS, type Steps } from './format';
import type { Packing } from './packings';
import type { RdbReader } from './reader';
import type { RdbWriter } from './writer';

/** How a type is written in snapshots and DUMP payloads, and all the ways that it has ever been. */
export interface Codec<View> {
  /** Redis's number for the form that `write` gives. */
  objectType(value: View): number;
  /** What is left to do comes back as steps. */
  write(out: RdbWriter, value: View): Steps | undefined;
  /** By object type. Each fills an empty value. */
  readonly readers: Readonly<Record<number, { read(input: RdbReader, value: View): Steps }['read']>>;
  /** The same for forms that are read at once, into an entry with as many bytes as they ask for. */
  readonly builders?: Readonly<
    Record<number, (input: RdbReader, allocate: (length: number) => Entry) => void>
  >;
}

const STEP_BYTES = 64 * 1024;
/** Few, since they may be long. */
const ELEMENTS_AT_ONCE = 32;

/** Follows a cursor from 0 back to 0. `write` writes about `count` elements from it, and returns the next. */
export function* writeInSteps(out: RdbWriter, write: (cursor: number, count: number) => number): Steps {
  for (let cursor = 0; ; yield) {
    const stopAt = out.size + STEP_BYTES;
    for (let done = 0; done < STEP_ELEMENTS && out.size < stopAt; done += ELEMENTS_AT_ONCE) {
      cursor = write(cursor, ELEMENTS_AT_ONCE);
      if (cursor === 0) return;
    }
  }
}

/** Visits the positions below `size`, a range at a time. */
export function walkInSteps(out: RdbWriter, size: number, walk: (from: number, to: number) => void): Steps {
  return writeInSteps(out, (from, count) => {
    walk(from, Math.min(size, from + count));
    return from + count < size ? from + count : 0;
  });
}

/** Repeats an action that takes elements from the packing, until none is left. */
export function* unpack(packing: Packing, take: (packing: Packing) => void): Steps {
  for (let done = 1; !packing.isDone; done++) {
    take(packing);
    if (done % STEP_ELEMENTS === 0) yield;
  }
}
