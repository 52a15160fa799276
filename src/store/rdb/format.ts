// The constants of Redis's snapshot format. A file is a signature, then records, then End and a CRC-64.
// A record is an opcode and its operands, or an object type, a key and a value.

export const SIGNATURE_BYTES = 9;
export const FIRST_VERSION_WITH_CHECKSUM = 5;
export const CHECKSUM_BYTES = 8;

export enum Opcode {
  /** These three are Redis's alone. */
  NoEviction = 241,
  HashTemplate = 242,
  KeyMetadata = 243,
  SlotInfo = 244,
  Function = 245,
  PrereleaseFunction = 246,
  ModuleAux = 247,
  Idle = 248,
  Frequency = 249,
  Aux = 250,
  ResizeDatabase = 251,
  DeadlineMs = 252,
  DeadlineSeconds = 253,
  SelectDatabase = 254,
  End = 255,
}

/** Valkey's alone. */
export const SLOT_IMPORT_OPCODE = 243;

/** The object types of a module's value. Each of the others is known to the codec of its type. */
export enum ModuleObjectType {
  Prerelease = 6,
  Current = 7,
}

/** The first byte of a length. Below Medium it is the length itself; from Int8 on, a string's encoding. */
export enum Prefix {
  Medium = 0x40,
  Long = 0x80,
  Huge = 0x81,
  Int8 = 0xc0,
  Int16 = 0xc1,
  Int32 = 0xc2,
  Compressed = 0xc3,
}

/** The bytes are damaged, or hold something that Mayfly cannot. The message is a phrase that says which. */
export class RdbError extends Error {
  /** Where reading had got to, once the loader has seen the error. */
  offset = 0;
}

export function ensure(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new RdbError(problem);
}

/**
 * Work on one value. It yields now and then, so that a huge value need not hold up the server, and keeps no
 * handle or slice of stored data across a yield.
 */
export type Steps = Generator<void, void, void>;

/** Elements between yields. */
export const STEP_ELEMENTS = 256;

export function finish(steps: Steps | undefined): void {
  while (steps && !steps.next().done);
}

/** Does something `count` times, in steps. */
export function* repeat(count: number, action: () => void): Steps {
  for (let done = 1; done <= count; done++) {
    action();
    if (done % STEP_ELEMENTS === 0) yield;
  }
}
