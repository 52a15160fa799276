import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../entries/entry';
import { STEP_ELEMENTS, type Steps } from './format';
import type { ModuleReader, ModuleType } from './module-records';
import type { Packing } from './packings';
import type { RdbReader } from './reader';
import { Format } from './versions';
import type { RdbWriter } from './writer';

/** One way to store a value. Make each once, as a constant, and tell them apart by identity. */
export interface Form {
  /** Its object type, as the servers of its format number them; or the module type whose record it is. */
  readonly type: number | ModuleType;
  /** The oldest format that has it. */
  readonly format: Format;
  /** The name in MODULE LIST of the module that a Redis needs for it. Not for `Format.Common`. */
  readonly module?: string;
  /** What a value is called when a server cannot take it: "a set with member deadlines". Not for `Format.Common`. */
  readonly holds?: string;
}

/** The forms that could store a value, the best first. One of them must be common, Redis's or Mayfly's. */
export type Forms = readonly [Form, ...Form[]];

/** For a value that every server reads under this object type. */
export function commonForm(objectType: number): Forms {
  return [{ type: objectType, format: Format.Common }];
}

/** For a value that any Redis reads if it has this module. `holds` is as in `Form`. */
export function moduleForm(module: string, type: ModuleType, holds: string): Forms {
  return [{ type, format: Format.Module, module, holds }];
}

/** Fills an empty value. */
type Reader<Input, View> = { read(input: Input, value: View): Steps }['read'];

/** How commands build a collection up, a few elements at a time, so that a huge one can be sent with no pause. */
export interface Recipe<View> {
  /** Takes a key, and then the words of elements. */
  readonly command: string;
  /** For members with deadlines: as in HPEXPIREAT, with FIELDS. */
  readonly scheduling?: { readonly command: string; readonly noun: string };
  /** Visits about `count` elements, due or not, and returns the next cursor or 0. The value must stay as it is. */
  walk(value: View, cursor: number, count: number, visit: ElementVisitor): number;
}

export type ElementVisitor = (words: readonly (Slice | string)[], name: Slice, deadline: number) => void;

/** How a type is written in snapshots and DUMP payloads, and all the ways that it has ever been. */
export interface Codec<View> {
  /**
   * A value is written in the first of its forms that the reader has, and a file or payload gets the oldest version
   * that has all the forms in it. So lead with the oldest form that loses nothing. Files take the first; later ones
   * serve Valkey and older replicas, which are refused a value that has no form for them. No form may drop data.
   *
   * A function is asked about every value before a snapshot's header is written, and again for `write`. It must be
   * quick, and give the same answer for as long as the value is not written to. It is not asked beforehand if the
   * answer is known to be common: that of a type with member deadlines may depend on nothing else, and that of another
   * type only on values that began empty.
   */
  readonly forms: Forms | { of(value: View): Forms }['of'];
  /**
   * Writes what follows the type and the key. For a module type's form, that is the values between the id and the
   * end mark, through a `ModuleWriter`. What is left to do comes back as steps.
   */
  write(out: RdbWriter, value: View, form: Form): Steps | undefined;
  readonly recipe?: Recipe<View>;
  /** By Redis's object type. Those up to 21 are Valkey's too. */
  readonly readers: Readonly<Record<number, Reader<RdbReader, View>>>;
  /** By Valkey's object type, from 22 on. */
  readonly valkeyReaders?: Readonly<Record<number, Reader<RdbReader, View>>>;
  /** By the module type's name. Each reads the values between the id and the end mark. */
  readonly moduleReaders?: Readonly<Record<string, Reader<ModuleReader, View>>>;
  /** Like `readers`, for forms that are read at once, into an entry with as many bytes as they ask for. */
  readonly builders?: Readonly<
    Record<number, (input: RdbReader, allocate: (length: number) => Entry) => void>
  >;
}

/** What a record is known by: Redis's object type, `valkeyKind` of Valkey's, or the name of a module type. */
export type RecordKind = number | string;

export function valkeyKind(objectType: number): RecordKind {
  return `Valkey's ${objectType}`;
}

export function kindsReadBy({ readers, builders, valkeyReaders, moduleReaders }: Codec<never>): RecordKind[] {
  const numbers = (table = {}): number[] => Object.keys(table).map(Number);
  return [
    ...numbers({ ...readers, ...builders }),
    ...numbers(valkeyReaders).map(valkeyKind),
    ...Object.keys(moduleReaders ?? {}),
  ];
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
