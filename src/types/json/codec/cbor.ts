// Version 4 of Redis's records, from Redis 8.8: CBOR (RFC 8949), with typed arrays (RFC 8746) for runs of numbers.

import { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { ensure } from '../../../store/rdb/format';
import { ELEMENTS, type ElementType } from '../../../vectors/elements';
import { MAX_DEPTH } from '../stored/document';
import { formatNumeric } from '../text/numbers';
import { formatNarrow } from '../text/precision';
import { quoted, TextBuffer } from '../text/strings';

/** The top three bits of a value's first byte. */
enum Major {
  Unsigned,
  Negative,
  Bytes,
  Text,
  Array,
  Map,
  Tag,
  Simple,
}

const MINOR_BITS = 5;
/** From this on, the other five bits say that 1, 2, 4 or 8 bytes follow. */
const FIRST_SIZED = 24;
const LAST_SIZED = 27;
const CONSTANTS: Readonly<Record<number, string | undefined>> = { 20: 'false', 21: 'true', 22: 'null' };
const FLOATS: Readonly<Record<number, ElementType | undefined>> = {
  25: 'FLOAT16',
  26: 'FLOAT32',
  27: 'FLOAT64',
};

type TypedArray = readonly [bytes: number, format: (block: Block, at: number) => string | number | bigint];

function floats(type: ElementType): TypedArray {
  const { bytes, read } = ELEMENTS[type];
  return [bytes, (block, at) => formatNarrow(read(block, at), type)];
}

/** By tag. All are little-endian, and the last is Redis's own. */
const TYPED_ARRAYS: Readonly<Record<number, TypedArray | undefined>> = {
  64: [1, (block, at) => block.getUint8(at)],
  69: [2, (block, at) => block.getUint16(at, true)],
  70: [4, (block, at) => block.getUint32(at, true)],
  71: [8, (block, at) => block.getBigUint64(at, true)],
  72: [1, (block, at) => block.getInt8(at)],
  77: [2, (block, at) => block.getInt16(at, true)],
  78: [4, (block, at) => block.getInt32(at, true)],
  79: [8, (block, at) => block.getBigInt64(at, true)],
  84: floats('FLOAT16'),
  85: floats('FLOAT32'),
  86: floats('FLOAT64'),
  65536: floats('BFLOAT16'),
};

const DAMAGED = 'a JSON document is not in the CBOR that Redis writes';

class Converter {
  readonly out = new TextBuffer();
  at = 0;

  constructor(private readonly input: Slice) {}

  value(depth: number): void {
    ensure(depth <= MAX_DEPTH, DAMAGED);
    const [major, minor] = this.head();
    if (major === Major.Simple) return this.out.text(this.simple(minor));
    const argument = this.argument(minor);
    const count = Number(argument);
    switch (major) {
      case Major.Unsigned:
        return this.out.text(String(argument));
      case Major.Negative:
        return this.out.text(String(-1n - argument));
      case Major.Text:
        return this.out.text(quoted(this.take(count).toString()));
      case Major.Array:
        return this.series('[]', count, () => this.value(depth + 1));
      case Major.Map:
        return this.series('{}', count, () => {
          this.value(depth + 1);
          this.out.text(':');
          this.value(depth + 1);
        });
      default:
        ensure(major === Major.Tag, DAMAGED);
        return this.typedArray(TYPED_ARRAYS[count]);
    }
  }

  private head(): [major: Major, minor: number] {
    const byte = this.take(1).byteAt(0);
    return [byte >> MINOR_BITS, byte & ((1 << MINOR_BITS) - 1)];
  }

  /** Big-endian. */
  private argumentBytes(minor: number): Buffer {
    ensure(minor <= LAST_SIZED, DAMAGED);
    return this.take(1 << (minor - FIRST_SIZED)).view();
  }

  private argument(minor: number): bigint {
    return BigInt(minor < FIRST_SIZED ? minor : `0x${this.argumentBytes(minor).toString('hex')}`);
  }

  /** A float takes the fewest bytes that hold it exactly, so it is printed as a double. */
  private simple(minor: number): string {
    const [constant, type] = [CONSTANTS[minor], FLOATS[minor]];
    if (constant) return constant;
    ensure(type, DAMAGED);
    const littleEndian = new Block(Buffer.from(this.argumentBytes(minor)).reverse());
    return formatNumeric(ELEMENTS[type].read(littleEndian, 0));
  }

  private typedArray(type: TypedArray | undefined): void {
    const [major, minor] = this.head();
    ensure(type && major === Major.Bytes, DAMAGED);
    const [bytes, format] = type;
    const { block, start, length } = this.take(Number(this.argument(minor)));
    ensure(length % bytes === 0, DAMAGED);
    this.series('[]', length / bytes, (i) => this.out.text(String(format(block, start + i * bytes))));
  }

  private series(brackets: string, count: number, convert: (index: number) => void): void {
    this.out.text(brackets[0]);
    for (let i = 0; i < count; i++) {
      if (i > 0) this.out.text(',');
      convert(i);
    }
    this.out.text(brackets[1]);
  }

  private take(length: number): Slice {
    ensure(length <= this.input.length - this.at, DAMAGED);
    this.at += length;
    return this.input.part(this.at - length, length);
  }
}

/** The text has yet to be checked. */
export function textOfCbor(input: Slice): Slice {
  const converter = new Converter(input);
  converter.value(0);
  ensure(converter.at === input.length, DAMAGED);
  return converter.out.take();
}
