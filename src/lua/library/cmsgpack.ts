// MessagePack as Redis's cmsgpack has it: no binary or extension types, and tables nest 16 deep at most.

import { ArgumentError, LibraryError } from '../errors';
import type { Machine } from '../machine';
import { LuaTable } from '../table';
import type { Value } from '../values';
import { type Arguments, checkInteger, checkString, MAX_VALUES } from './arguments';
import { rawSet } from './base';
import { Output } from './output';
import { Records, tableOfFields } from './records';

const MAX_NESTING = 16;
const WORD_RANGE = 2 ** 32;

enum Tag {
  FixMap = 0x80,
  FixArray = 0x90,
  FixString = 0xa0,
  Nil = 0xc0,
  False = 0xc2,
  True = 0xc3,
  Float32 = 0xca,
  Float64 = 0xcb,
  /** Each of the following is the first of a run, whose sizes double. */
  Uint8 = 0xcc,
  Int8 = 0xd0,
  String8 = 0xd9,
  Array16 = 0xdc,
  Map16 = 0xde,
  NegativeFixInt = 0xe0,
}

class Packer {
  readonly output: Output;
  private readonly scratch = Buffer.allocUnsafe(8);

  constructor(machine: Machine) {
    this.output = new Output(machine);
  }

  value(value: Value, depth: number): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean') this.head(value ? Tag.True : Tag.False);
    else if (value instanceof LuaTable && depth < MAX_NESTING) this.table(value, depth + 1);
    else this.head(Tag.Nil);
  }

  /** A tag, then an integer of up to 4 bytes. */
  private head(tag: number, value = 0, size = 0): void {
    let text = String.fromCharCode(tag);
    for (let shift = 8 * (size - 1); shift >= 0; shift -= 8)
      text += String.fromCharCode((value >> shift) & 0xff);
    this.output.add(text);
  }

  private scratched(tag: number, size: number): void {
    this.head(tag);
    this.output.add(this.scratch.toString('latin1', 0, size));
  }

  private string(text: string): void {
    const { length } = text;
    if (length < 32) this.head(Tag.FixString + length);
    else this.unsigned(Tag.String8, length);
    this.output.add(text);
  }

  private unsigned(firstTag: number, value: number): void {
    const step = value <= 0xff ? 0 : value <= 0xffff ? 1 : 2;
    this.head(firstTag + step, value, 1 << step);
  }

  private number(value: number): void {
    const { scratch } = this;
    if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
      if (Math.fround(value) === value) this.scratched(Tag.Float32, scratch.writeFloatBE(value));
      else this.scratched(Tag.Float64, scratch.writeDoubleBE(value));
    } else if (value >= WORD_RANGE || value < -WORD_RANGE / 2) {
      this.scratched((value > 0 ? Tag.Uint8 : Tag.Int8) + 3, scratch.writeBigInt64BE(BigInt(value)));
    } else if (value >= -32 && value < 0x80) this.head(value & 0xff);
    else if (value > 0) this.unsigned(Tag.Uint8, value);
    else {
      const step = value >= -0x80 ? 0 : value >= -0x8000 ? 1 : 2;
      this.head(Tag.Int8 + step, value, 1 << step);
    }
  }

  private table(table: LuaTable, depth: number): void {
    let count = 0;
    let greatest = 0;
    for (let at = table.advance(0); at > 0; at = table.advance(at), count++) {
      const key = table.keyAt(at);
      greatest = Math.max(
        greatest,
        typeof key === 'number' && key > 0 && Number.isInteger(key) ? key : Infinity,
      );
    }
    const isArray = greatest === count;
    const longTag = isArray ? Tag.Array16 : Tag.Map16;
    if (count < 16) this.head((isArray ? Tag.FixArray : Tag.FixMap) + count);
    else if (count <= 0xffff) this.head(longTag, count, 2);
    else this.head(longTag + 1, count, 4);
    if (isArray) for (let i = 1; i <= count; i++) this.value(table.get(i), depth);
    else {
      for (let at = table.advance(0); at > 0; at = table.advance(at)) {
        this.value(table.keyAt(at), depth);
        this.value(table.valueAt(at), depth);
      }
    }
  }
}

class Unpacker {
  private valueCount = 0;

  constructor(
    private readonly machine: Machine,
    private readonly records: Records,
    private readonly data: string,
    public at: number,
  ) {}

  value(): Value {
    this.machine.reserveValues(++this.valueCount);
    const tag = this.unsigned(1);
    if (tag < Tag.FixMap) return tag;
    if (tag < Tag.FixArray) return this.map(tag - Tag.FixMap);
    if (tag < Tag.FixString) return this.array(tag - Tag.FixArray);
    if (tag < Tag.Nil) return this.take(tag - Tag.FixString);
    if (tag >= Tag.NegativeFixInt) return tag - 0x100;
    if (tag >= Tag.Map16) return this.map(this.unsigned(2 << (tag - Tag.Map16)));
    if (tag >= Tag.Array16) return this.array(this.unsigned(2 << (tag - Tag.Array16)));
    if (tag >= Tag.String8) return this.take(this.unsigned(1 << (tag - Tag.String8)));
    if (tag >= Tag.Uint8 && tag < Tag.Int8 + 4) return this.integer(1 << (tag % 4), tag >= Tag.Int8);
    if (tag === Tag.Nil) return undefined;
    if (tag === Tag.False || tag === Tag.True) return tag === Tag.True;
    if (tag === Tag.Float32) return Buffer.from(this.take(4), 'latin1').readFloatBE();
    if (tag === Tag.Float64) return Buffer.from(this.take(8), 'latin1').readDoubleBE();
    throw new LibraryError('Bad data format in input.');
  }

  private skip(size: number): number {
    if (this.at + size > this.data.length) throw new LibraryError('Missing bytes in input.');
    this.at += size;
    return this.at - size;
  }

  private take(size: number): string {
    return this.data.slice(this.skip(size), this.at);
  }

  private unsigned(size: number): number {
    let value = 0;
    for (let at = this.skip(size); at < this.at; at++) value = value * 0x100 + this.data.charCodeAt(at);
    return value;
  }

  /** cmsgpack reads all 64-bit integers as signed. */
  private integer(size: number, isSigned: boolean): number {
    if (size === 8) return (this.unsigned(4) | 0) * WORD_RANGE + this.unsigned(4);
    const unused = 32 - 8 * size;
    return isSigned ? (this.unsigned(size) << unused) >> unused : this.unsigned(size);
  }

  private array(count: number): LuaTable {
    const items: Value[] = [];
    while (items.length < count) items.push(this.value());
    if (!items.includes(undefined)) return new LuaTable(items);
    // With holes, the length that a script sees depends on the table having grown item by item.
    const table = new LuaTable();
    for (let i = 0; i < count; i++) table.set(i + 1, items[i], this.machine);
    return table;
  }

  private map(count: number): LuaTable {
    const fields: Value[] = [];
    let isRecord = count > 0;
    while (fields.length < count * 2) {
      const key = this.value();
      const value = this.value();
      // Reading on could raise another error than the one that this key deserves.
      if (key === undefined || Number.isNaN(key)) rawSet(new LuaTable(), key, value);
      isRecord &&= typeof key === 'string' && value !== undefined;
      fields.push(key, value);
    }
    return isRecord
      ? this.records.make(fields, 0, fields.length)
      : tableOfFields(fields, 0, fields.length, this.machine);
  }
}

export function cmsgpackFields(machine: Machine): Readonly<Record<string, Value>> {
  const records = new Records(machine);

  /** With a limit or an offset, the first result is where to go on, or -1 at the end. */
  function unpack(args: Arguments, limit: number, offset: number): Value[] {
    const data = checkString(args, 0);
    if (offset < 0 || limit < 0) {
      throw new LibraryError(
        `Invalid request to unpack with offset of ${offset} and limit of ${data.length}.`,
      );
    }
    if (offset > data.length)
      throw new LibraryError(`Start offset ${offset} greater than input length ${data.length}.`);
    machine.reserve(limit === 0 ? data.length : 0);
    const takesAll = limit === 0 && offset === 0;
    const unpacker = new Unpacker(machine, records, data, offset);
    const values: Value[] = [];
    while (unpacker.at < data.length && (takesAll || values.length < limit)) {
      if (values.push(unpacker.value()) >= MAX_VALUES) {
        throw new LibraryError(
          'stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)',
        );
      }
    }
    return takesAll ? values : [unpacker.at === data.length ? -1 : unpacker.at, ...values];
  }

  return {
    pack(...args) {
      if (args.length === 0) throw new ArgumentError(-1, 'MessagePack pack needs input.');
      const packer = new Packer(machine);
      for (const value of args) packer.value(value, 0);
      return packer.output.toString();
    },
    unpack: (...args) => unpack(args, 0, 0),
    unpack_one: (...args) => unpack(args, 1, checkInteger(args, 1, 0)),
    unpack_limit: (...args) => unpack(args, checkInteger(args, 1), checkInteger(args, 2, 0)),
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
  };
}
