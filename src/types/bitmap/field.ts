// Integers of 1 to 64 bits at any bit offset of a string, the highest bit first.

import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';
import { byteOf } from './bits';

export enum Overflow {
  Wrap,
  Saturate,
  Fail,
}

/** Wider fields are handled as two parts and a bigint. */
const PART_BITS = 32;

function readUnsigned(bytes: Slice, offset: number, width: number): number {
  let value = 0;
  for (let at = offset, left = width; left > 0; ) {
    const taken = Math.min(left, 8 - (at & 7));
    const byte = byteOf(at) < bytes.length ? bytes.byteAt(byteOf(at)) : 0;
    value = (value << taken) | ((byte >>> (8 - (at & 7) - taken)) & ((1 << taken) - 1));
    at += taken;
    left -= taken;
  }
  return value >>> 0;
}

/** Writes the low `width` bits of a 32-bit value. */
function writeLowBits(bytes: Slice, offset: number, width: number, value: number): void {
  for (let at = offset, left = width; left > 0; ) {
    const taken = Math.min(left, 8 - (at & 7));
    const shift = 8 - (at & 7) - taken;
    const mask = ((1 << taken) - 1) << shift;
    left -= taken;
    const byte = (bytes.byteAt(byteOf(at)) & ~mask) | (((value >>> left) << shift) & mask);
    bytes.block.setUint8(bytes.start + byteOf(at), byte);
    at += taken;
  }
}

export class Field {
  constructor(
    readonly isSigned: boolean,
    readonly width: number,
    readonly offset: number,
  ) {}

  /** How long a string must be to hold the field. */
  get endByte(): number {
    return byteOf(this.offset + this.width - 1) + 1;
  }

  read(bytes: Slice): Int64 {
    const { offset, width } = this;
    if (width <= PART_BITS) return this.wrap(readUnsigned(bytes, offset, width));
    const high = readUnsigned(bytes, offset, width - PART_BITS);
    const low = readUnsigned(bytes, offset + width - PART_BITS, PART_BITS);
    return this.wrap((BigInt(high) << BigInt(PART_BITS)) | BigInt(low));
  }

  /** The value must be one that `fit` gave. */
  write(bytes: Slice, value: Int64): void {
    const { offset, width } = this;
    if (width <= PART_BITS) return writeLowBits(bytes, offset, width, Number(value));
    const wide = BigInt(value);
    writeLowBits(bytes, offset, width - PART_BITS, Number(wide >> BigInt(PART_BITS)));
    writeLowBits(bytes, offset + width - PART_BITS, PART_BITS, Number(BigInt.asUintN(PART_BITS, wide)));
  }

  /** What to store for an integer of any size, or undefined to store nothing. */
  fit(value: Int64, overflow: Overflow): Int64 | undefined {
    const wrapped = this.wrap(value);
    if (overflow === Overflow.Wrap || wrapped === value) return wrapped;
    if (overflow === Overflow.Fail) return undefined;
    const limit = 1n << BigInt(this.isSigned ? this.width - 1 : this.width);
    if (value > 0) return narrow(limit - 1n);
    return this.isSigned ? narrow(-limit) : 0;
  }

  private wrap(value: Int64): Int64 {
    const { isSigned, width } = this;
    if (width > PART_BITS || typeof value === 'bigint') {
      return narrow(isSigned ? BigInt.asIntN(width, BigInt(value)) : BigInt.asUintN(width, BigInt(value)));
    }
    const spare = PART_BITS - width;
    return isSigned ? (value << spare) >> spare : (value << spare) >>> spare;
  }
}
