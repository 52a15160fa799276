// What Redis's modules store besides values: records of their own, and metadata in front of keys.

import { ensure } from './format';
import { ModuleReader, readModuleType, spellName } from './module-records';
import type { RdbReader } from './reader';

/** A class of metadata is 32 bits: its name, its version, and flags. */
const CLASS_NAME_LENGTH = 4;
const CLASS_NAME_SHIFT = 8;
const MAY_BE_IGNORED = 1;

/**
 * A module that is loaded and not used may still write its record, as Redis Stack's search module does. That holds
 * nothing but counts of zero. Any other is data, such as an index, and stops the load.
 */
export function skipIdleModuleRecord(input: RdbReader): void {
  const values = new ModuleReader(input, readModuleType(input));
  values.unsigned(); // Whether it stands before the keys or after them.
  ensure(
    values.skipToEnd() === 'blank',
    `it holds data of the module type '${values.type.name}', which Mayfly does not have`,
  );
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
