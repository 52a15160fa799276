// What Redis's modules store besides values: records of their own, and metadata in front of keys.

import { ensure, Opcode } from './format';
import {
  ModuleReader,
  type ModuleType,
  ModuleWriter,
  readModuleType,
  spellName,
  writeModuleType,
} from './module-records';
import { RdbReader } from './reader';
import { RdbWriter } from './writer';

/** A class of metadata is 32 bits: its name, its version, and flags. */
const CLASS_NAME_LENGTH = 4;
const CLASS_NAME_SHIFT = 8;
const MAY_BE_IGNORED = 1;
const BEFORE_KEYS = 1;
const AFTER_KEYS = 2;

/** What a module saves besides keys. */
export interface AuxRecord {
  readonly type: ModuleType;
  /** Its name in MODULE LIST. Another server must have it to read the record. */
  readonly module: string;
  /** For errors, as in "search indexes". */
  readonly holds: string;
  /** For a module that reads only a record that is marked so, wherever in the file it stands. */
  readonly isAfterKeys?: boolean;
  write(out: ModuleWriter): void;
}

export function writeAuxRecord(out: RdbWriter, { type, isAfterKeys, write }: AuxRecord): void {
  const values = new ModuleWriter(out);
  out.byte(Opcode.ModuleAux);
  writeModuleType(out, type);
  values.unsigned(isAfterKeys ? AFTER_KEYS : BEFORE_KEYS);
  write(values);
  values.end();
}

/**
 * Returns a reader of a copy of the record's values, or nothing for a blank one. A module that is loaded and not used
 * may still write its record, as Redis Stack's search module does, with nothing but counts of zero. Any other is data,
 * and stops the load unless its type is known.
 */
export function readAuxRecord(
  input: RdbReader,
  isKnown: (name: string) => boolean,
): ModuleReader | undefined {
  const values = new ModuleReader(input, readModuleType(input));
  const { type } = values;
  values.unsigned(); // Whether it stands before the keys or after them.
  const copy = isKnown(type.name) ? new RdbWriter(false, false) : undefined;
  if (values.skipToEnd(copy && new ModuleWriter(copy)) === 'blank') return undefined;
  ensure(copy, `it holds data of the module type '${type.name}', which Mayfly does not have`);
  return new ModuleReader(new RdbReader(Buffer.concat(copy.take())), type);
}

/** Returns the names of the classes. Like a Redis without their module, it refuses one that may not be ignored. */
export function skipKeyMetadata(input: RdbReader): string[] {
  const names: string[] = [];
  for (let left = input.count(); left > 0; left--) {
    const bits = input.int32();
    const name = spellName(BigInt(bits >>> CLASS_NAME_SHIFT), CLASS_NAME_LENGTH);
    ensure(bits & MAY_BE_IGNORED, `it holds key metadata of the class '${name}', which Mayfly does not have`);
    new ModuleReader(input, { name, version: 0 }).skipToEnd();
    names.push(name);
  }
  return names;
}
