// A value of any type, to and from its serialised form.

import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../entries/entry';
import type { ValueType } from '../entries/value-type';
import { type KeyTable, tableOf } from '../key-table';
import { ensure, ModuleObjectType, RdbError, type Steps } from './format';
import type { RdbReader } from './reader';
import type { RdbWriter } from './writer';

/** A module's type id is nine of these characters, six bits each, and then its version. */
const MODULE_NAME_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const MODULE_NAME_LENGTH = 9;

/** Writes the type, the key if there is one, and the value. What is left to do comes back as steps. */
export function writeValue(out: RdbWriter, entry: Entry, key?: Slice): Steps | undefined {
  const type = tableOf(entry).types.of(entry);
  const value = type.open(entry);
  out.byte(type.codec.objectType(value));
  if (key) out.string(key);
  return type.codec.write(out, value);
}

/** An entry that is not in its table's index yet. Its owner inserts or removes it, even if a step throws. */
export interface Incoming {
  readonly entry: Entry;
  /** What is left to read. */
  readonly steps: Steps | undefined;
}

/** `head` is the new entry's access bits and flags. */
export function readValue(
  input: RdbReader,
  objectType: number,
  table: KeyTable,
  key: Slice,
  head: number,
): Incoming {
  if (objectType in ModuleObjectType) throw refuseModule(input);
  const type = table.types.storedAs(objectType);
  ensure(type, `the object type ${objectType} is unknown`);
  if (type.codec.builders?.[objectType])
    return { entry: build(input, objectType, type, table, key, head), steps: undefined };
  const entry = table.allocateEmpty(key, head, type);
  return { entry, steps: fill(input, objectType, type, entry) };
}

function build(
  input: RdbReader,
  objectType: number,
  type: ValueType,
  table: KeyTable,
  key: Slice,
  head: number,
): Entry {
  let entry: Entry | undefined;
  try {
    type.codec.builders?.[objectType](input, (length) => {
      entry = table.allocate(key, head, type.code, length);
      return entry;
    });
  } catch (error) {
    if (entry) table.remove(entry);
    throw error;
  }
  return entry as Entry;
}

/** Reads nothing before its first step, so that all failures come when the entry has an owner. */
function* fill(input: RdbReader, objectType: number, type: ValueType, entry: Entry): Steps {
  yield* type.codec.readers[objectType](input, type.open(entry));
}

/** Reads the id that module data starts with. */
export function refuseModule(input: RdbReader): RdbError {
  const id = BigInt(input.unsigned());
  let name = '';
  for (let i = 1; i <= MODULE_NAME_LENGTH; i++) {
    name += MODULE_NAME_CHARACTERS[Number(BigInt.asUintN(6, id >> BigInt(64 - 6 * i)))];
  }
  return new RdbError(`it holds data of the module type '${name}', and Mayfly has no modules`);
}
