import type { Block } from './block';

// Lengths in stored values: seven bits a byte, low bits first, for numbers from 0 to 2^31 - 1.
const MORE = 0x80;
const DIGIT_BITS = 7;

export function varintBytes(value: number): number {
  return value < MORE ? 1 : ((31 - Math.clz32(value)) / DIGIT_BITS + 1) | 0;
}

export function readVarint(block: Block, offset: number): number {
  const first = block.getUint8(offset);
  return first < MORE ? first : readLongVarint(block, offset);
}

function readLongVarint(block: Block, offset: number): number {
  let value = 0;
  for (let at = offset, shift = 0; ; at++, shift += DIGIT_BITS) {
    const byte = block.getUint8(at);
    value |= (byte & ~MORE) << shift;
    if (byte < MORE) return value;
  }
}

/** Returns the offset after the number. */
export function writeVarint(block: Block, offset: number, value: number): number {
  let at = offset;
  let rest = value;
  for (; rest >= MORE; rest >>>= DIGIT_BITS) block.setUint8(at++, rest | MORE);
  block.setUint8(at, rest);
  return at + 1;
}
