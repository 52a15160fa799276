// The element types of search's VECTOR fields. A blob is its elements in a row, little-endian.

import { Block } from '../base/bytes/block';
import { Slice } from '../base/bytes/slice';
import { once } from '../base/once';

export type FloatType = 'FLOAT32' | 'FLOAT64' | 'FLOAT16' | 'BFLOAT16';
export type ElementType = FloatType | 'INT8' | 'UINT8';

export interface Element {
  readonly bytes: number;
  read(block: Block, at: number): number;
  write(block: Block, at: number, value: number): void;
}

/** A 16-bit float with this many bits of fraction, rounded to the nearest and on a tie to the even. */
function shortFloat(fractionBits: number): Element {
  const SIGN = 0x8000;
  const one = 1 << fractionBits;
  const infinity = SIGN - one;
  const bias = infinity >> (fractionBits + 1);
  /** By the exponent's bits, what the fraction's last bit is worth. */
  const units = Float64Array.from(
    { length: SIGN / one },
    (_, i) => 2 ** (Math.max(i, 1) - bias - fractionBits),
  );
  const magnitudeOf = (bits: number): number => {
    if (bits >= infinity) return bits === infinity ? Infinity : NaN;
    return (bits < one ? bits : one + (bits & (one - 1))) * units[bits >> fractionBits];
  };
  const bitsOf = (magnitude: number): number => {
    if (Number.isNaN(magnitude)) return infinity + one / 2;
    const exponent = Math.max(1, Math.floor(Math.log2(magnitude)) + bias);
    if (exponent >= units.length - 1) return infinity;
    const steps = magnitude / units[exponent];
    return (exponent - 1) * one + (steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps));
  };
  return {
    bytes: 2,
    read(block, at) {
      const bits = block.getUint16(at, true);
      return (1 - 2 * (bits >> 15)) * magnitudeOf(bits & ~SIGN);
    },
    write: (block, at, value) => block.setUint16(at, (value < 0 ? SIGN : 0) | bitsOf(Math.abs(value)), true),
  };
}

export const ELEMENTS: Readonly<Record<ElementType, Element>> = {
  FLOAT32: {
    bytes: 4,
    read: (block, at) => block.getFloat32(at, true),
    write: (block, at, value) => block.setFloat32(at, value, true),
  },
  FLOAT64: {
    bytes: 8,
    read: (block, at) => block.getFloat64(at, true),
    write: (block, at, value) => block.setFloat64(at, value, true),
  },
  FLOAT16: shortFloat(10),
  BFLOAT16: shortFloat(7),
  INT8: {
    bytes: 1,
    read: (block, at) => block.getInt8(at),
    write: (block, at, value) => block.setInt8(at, value),
  },
  UINT8: {
    bytes: 1,
    read: (block, at) => block.getUint8(at),
    write: (block, at, value) => block.setUint8(at, value),
  },
};

function listValues({ read }: Element): Float32Array {
  const block = Block.allocate(2);
  return new Float32Array(2 ** 16).map((_, bits) => {
    block.setUint16(0, bits, true);
    return read(block, 0);
  });
}

/** For the 16-bit types, what each pattern of bits stands for. */
export const SHORT_FLOAT_VALUES: Readonly<Partial<Record<FloatType, () => Float32Array>>> = {
  FLOAT16: once(() => listValues(ELEMENTS.FLOAT16)),
  BFLOAT16: once(() => listValues(ELEMENTS.BFLOAT16)),
};

/** For vectors that come as numbers, as in JSON. */
export function blobOf(type: ElementType, values: ArrayLike<number>): Slice {
  const { bytes, write } = ELEMENTS[type];
  const block = Block.allocate(values.length * bytes);
  for (let i = 0; i < values.length; i++) write(block, i * bytes, values[i]);
  return new Slice(block, 0, block.size);
}
