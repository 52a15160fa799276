// Data of Redis's modules: the id of a module type, then values that each say what they are, then an end mark.
// The store reads and writes the id and the end mark, and a codec the values between them.

import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';
import { RdbError } from './format';
import type { RdbReader } from './reader';
import type { RdbWriter } from './writer';

/** An id is nine of these characters, six bits each, and then the version. */
const NAME_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const NAME_LENGTH = 9;
const CHARACTER_BITS = 6n;
const VERSION_BITS = 10n;
const FLOAT_BYTES = 4;

enum Frame {
  End = 0,
  /** Redis writes signed integers as the next. */
  Signed = 1,
  Integer = 2,
  Float = 3,
  Double = 4,
  String = 5,
}

export interface ModuleType {
  /** Exactly nine letters, digits, dashes or underscores. Those of Mayfly's own start with "mayfly". */
  readonly name: string;
  /** Of the layout of its values, from 0 to 1023. */
  readonly version: number;
}

export function spellName(bits: bigint, length: number): string {
  let name = '';
  for (let rest = bits; name.length < length; rest >>= CHARACTER_BITS) {
    name = NAME_CHARACTERS[Number(BigInt.asUintN(Number(CHARACTER_BITS), rest))] + name;
  }
  return name;
}

export function readModuleType(input: RdbReader): ModuleType {
  const id = BigInt(input.unsigned());
  return {
    name: spellName(id >> VERSION_BITS, NAME_LENGTH),
    version: Number(BigInt.asUintN(Number(VERSION_BITS), id)),
  };
}

export function writeModuleType(out: RdbWriter, { name, version }: ModuleType): void {
  let bits = 0n;
  for (const character of name) bits = (bits << CHARACTER_BITS) | BigInt(NAME_CHARACTERS.indexOf(character));
  out.length((bits << VERSION_BITS) | BigInt(version));
}

/** Each method stands for the `RedisModule_Load…` of its name, and throws an `RdbError` at any other kind of value. */
export class ModuleReader {
  constructor(
    private readonly input: RdbReader,
    /** The record's type. A reader must refuse a version that it does not know. */
    readonly type: ModuleType,
  ) {}

  unsigned(): Int64 {
    return this.open(Frame.Integer).unsigned();
  }

  signed(): Int64 {
    const bits = this.unsigned();
    return typeof bits === 'number' ? bits : narrow(BigInt.asIntN(64, bits));
  }

  /** An unsigned that says how many items follow, each of at least one byte. */
  count(): number {
    return this.open(Frame.Integer).count();
  }

  float(): number {
    return this.open(Frame.Float).raw(FLOAT_BYTES).view().readFloatLE();
  }

  double(): number {
    return this.open(Frame.Double).double();
  }

  string(): Slice {
    return this.open(Frame.String).string();
  }

  /** For a string that may be too long to hold: the caller takes its `length` bytes from `content`, with `raw`. */
  longString(): { content: RdbReader; length: number } {
    const { input: content, end } = this.open(Frame.String).enterString();
    this.check(end <= content.size);
    return { content, length: end - content.offset };
  }

  /** For the store. */
  end(): void {
    this.open(Frame.End);
  }

  /** Steps over the values and the end mark, and gives them to `copy`. They are blank if each is the integer 0. */
  skipToEnd(copy?: ModuleWriter): 'blank' | 'filled' {
    const { input } = this;
    let isBlank = true;
    for (let frame = input.length(); frame !== Frame.End; frame = input.length()) {
      this.check(frame in Frame);
      if (frame === Frame.String) {
        const content = input.string();
        copy?.string(content);
      } else if (frame === Frame.Float || frame === Frame.Double) {
        const value = frame === Frame.Float ? input.raw(FLOAT_BYTES).view().readFloatLE() : input.double();
        copy?.[frame === Frame.Float ? 'float' : 'double'](value);
      } else {
        const value = input.unsigned();
        copy?.unsigned(value);
        if (value === 0) continue;
      }
      isBlank = false;
    }
    copy?.end();
    return isBlank ? 'blank' : 'filled';
  }

  private open(frame: Frame): RdbReader {
    this.check(this.input.length() === frame);
    return this.input;
  }

  private check(condition: boolean): void {
    if (!condition)
      throw new RdbError(`a record of the module type '${this.type.name}' has an unknown layout`);
  }
}

/** Each method stands for the `RedisModule_Save…` of its name. */
export class ModuleWriter {
  constructor(private readonly out: RdbWriter) {}

  unsigned(value: Int64): void {
    this.open(Frame.Integer).length(value);
  }

  signed(value: Int64): void {
    this.unsigned(value);
  }

  float(value: number): void {
    this.open(Frame.Float).float(value);
  }

  double(value: number): void {
    this.open(Frame.Double).double(value);
  }

  string(content: Slice): void {
    this.open(Frame.String).string(content);
  }

  /** Starts a string that is written in parts, each with `raw` of what this returns. It is not compressed. */
  longString(length: number): RdbWriter {
    this.open(Frame.String).length(length);
    return this.out;
  }

  /** For the store. */
  end(): void {
    this.open(Frame.End);
  }

  private open(frame: Frame): RdbWriter {
    this.out.byte(frame);
    return this.out;
  }
}
