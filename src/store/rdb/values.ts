// A value of any type, to and from its serialised form.

import { quote } from '../../base/bytes/quoting';
import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../entries/entry';
import type { Value, ValueType } from '../entries/value-type';
import { type KeyTable, tableOf } from '../key-table';
import { type Form, type Forms, type RecordKind, valkeyKind } from './codec';
import { ensure, ModuleObjectType, RdbError, type Steps } from './format';
import { ModuleReader, ModuleWriter, readModuleType, writeModuleType } from './module-records';
import type { RdbReader } from './reader';
import {
  type Audience,
  canRead,
  Format,
  hasModule,
  isValkeyVersion,
  LAST_COMMON_OBJECT_TYPE,
  nameOf,
} from './versions';
import type { RdbWriter } from './writer';

const MAX_SHOWN_KEY_BYTES = 128;
/** The types that other servers have and Mayfly lacks. */
const MISSING_TYPES = new Map<RecordKind, string>([
  [36, 'a GCRA rate limiter'],
  [valkeyKind(23), 'a path hash'],
]);

export function describeKey(key: Slice): string {
  return `the key ${quote(key.part(0, Math.min(key.length, MAX_SHOWN_KEY_BYTES)).toString())}`;
}

function refuseType(key: Slice, what: string): RdbError {
  return new RdbError(`${describeKey(key)} is ${what}, which Mayfly does not have`);
}

function describeReader({ format, module }: Form): string {
  return module ? `${nameOf(format)} with the module ${module}` : nameOf(format);
}

/** A value has no form that its audience reads. The message is a phrase that says which, and what it takes. */
export class UnreadableError extends Error {
  /** Undefined for what a module keeps besides keys. */
  readonly key: Slice | undefined;

  constructor(entry: Entry | undefined, forms: Forms) {
    const needs = forms.map(describeReader).join(' or ');
    super(`${entry ? `${describeKey(entry.key)} is` : 'there is'} ${forms[0].holds}, which needs ${needs}`);
    this.key = entry?.key.copy();
  }
}

export function formsOf(type: ValueType, entry: Entry, value?: Value): Forms {
  const { forms } = type.codec;
  return typeof forms === 'function' ? forms(value ?? type.open(entry)) : forms;
}

export function formFor(audience: Audience, forms: Forms): Form | undefined {
  if (forms[0].format === Format.Common) return forms[0];
  return forms.find(
    ({ format, module }) => canRead(audience, format) && (!module || hasModule(audience, module)),
  );
}

/**
 * Writes the type, the key if there is one, and the value, which must have a form for the audience. What is left to
 * do comes back as steps.
 */
export function writeValue(out: RdbWriter, entry: Entry, audience: Audience, key?: Slice): Steps | undefined {
  const type = tableOf(entry).types.of(entry);
  const value = type.open(entry);
  const form = formFor(audience, formsOf(type, entry, value)) as Form;
  out.byte(typeof form.type === 'number' ? form.type : ModuleObjectType.Current);
  if (key) out.string(key);
  if (typeof form.type === 'number') return type.codec.write(out, value, form);
  writeModuleType(out, form.type);
  return endModuleRecord(out, type.codec.write(out, value, form));
}

function* endModuleRecord(out: RdbWriter, steps: Steps | undefined): Steps {
  if (steps) yield* steps;
  new ModuleWriter(out).end();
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
  if (objectType in ModuleObjectType) return readModuleValue(input, objectType, table, key, head);
  const isValkeys = objectType > LAST_COMMON_OBJECT_TYPE && isValkeyVersion(input.version);
  const kind = isValkeys ? valkeyKind(objectType) : objectType;
  const type = table.types.storedAs(kind);
  if (!type) throw refuseType(key, MISSING_TYPES.get(kind) ?? `of the object type ${objectType}`);
  const { readers, valkeyReaders = {}, builders } = type.codec;
  if (!isValkeys && builders?.[objectType])
    return { entry: build(input, objectType, type, table, key, head), steps: undefined };
  const entry = table.allocateEmpty(key, head, type);
  return { entry, steps: fill((isValkeys ? valkeyReaders : readers)[objectType], input, type, entry) };
}

function readModuleValue(
  input: RdbReader,
  objectType: number,
  table: KeyTable,
  key: Slice,
  head: number,
): Incoming {
  const moduleType = readModuleType(input);
  const type = table.types.storedAs(moduleType.name);
  const read = type?.codec.moduleReaders?.[moduleType.name];
  if (!type || !read) throw refuseType(key, `of the module type '${moduleType.name}'`);
  ensure(
    objectType === ModuleObjectType.Current,
    "it holds module data in the format of Redis 4.0's release candidates",
  );
  const entry = table.allocateEmpty(key, head, type);
  const values = new ModuleReader(input, moduleType);
  const steps = function* (): Steps {
    yield* fill(read, values, type, entry);
    values.end();
  };
  return { entry, steps: steps() };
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
function* fill<Input>(
  read: (input: Input, value: Value) => Steps,
  input: Input,
  type: ValueType,
  entry: Entry,
): Steps {
  yield* read(input, type.open(entry));
}
