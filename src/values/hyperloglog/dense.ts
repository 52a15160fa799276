// The dense encoding: six bits a register, low bits first, so four registers share three bytes.

import type { Slice } from '../../base/slice';
import type { Histogram } from './estimate';
import { HEADER_BYTES, REGISTER_BITS, REGISTERS } from './format';

const MASK = (1 << REGISTER_BITS) - 1;
const GROUP_REGISTERS = 4;
const GROUP_BYTES = 3;

/** A group with the byte before it, which the header guarantees is there, makes one word. */
function wordAt({ start }: Slice, register: number): number {
  return start + HEADER_BYTES - 1 + (register >>> 2) * GROUP_BYTES;
}

function shiftOf(register: number): number {
  return 8 + (register & 3) * REGISTER_BITS;
}

/** Returns whether the register was lower. */
export function raiseDense(bytes: Slice, register: number, rank: number): boolean {
  const at = wordAt(bytes, register);
  const shift = shiftOf(register);
  const word = bytes.block.getInt32(at, true);
  if (((word >>> shift) & MASK) >= rank) return false;
  bytes.block.setInt32(at, (word & ~(MASK << shift)) | (rank << shift), true);
  return true;
}

export function tallyDense(bytes: Slice, histogram: Histogram): void {
  for (let register = 0; register < REGISTERS; register += GROUP_REGISTERS) {
    const word = bytes.block.getInt32(wordAt(bytes, register), true);
    histogram[(word >>> shiftOf(0)) & MASK]++;
    histogram[(word >>> shiftOf(1)) & MASK]++;
    histogram[(word >>> shiftOf(2)) & MASK]++;
    histogram[word >>> shiftOf(3)]++;
  }
}

const LANE_TOPS = 0x80808080 | 0;

/** The greater of each pair of bytes, all below 128, with no branch to mispredict. */
function maxPerByte(a: number, b: number): number {
  const isAtLeast = (((a | LANE_TOPS) - b) & LANE_TOPS) >>> 7;
  const mask = Math.imul(isAtLeast, 0xff);
  return (a & mask) | (b & ~mask);
}

/** Raises each of `registers`, a byte apiece, to this value's. */
export function mergeDense(bytes: Slice, registers: Uint8Array): void {
  const target = new DataView(registers.buffer, registers.byteOffset, REGISTERS);
  for (let register = 0; register < REGISTERS; register += GROUP_REGISTERS) {
    const word = bytes.block.getInt32(wordAt(bytes, register), true);
    const spread =
      ((word >>> shiftOf(0)) & MASK) |
      (((word >>> shiftOf(1)) & MASK) << 8) |
      (((word >>> shiftOf(2)) & MASK) << 16) |
      ((word >>> shiftOf(3)) << 24);
    target.setInt32(register, maxPerByte(spread, target.getInt32(register, true)), true);
  }
}

export function writeDense(bytes: Slice, registers: Uint8Array): void {
  for (let register = 0; register < REGISTERS; register += GROUP_REGISTERS) {
    const at = wordAt(bytes, register);
    let word = bytes.block.getUint8(at);
    for (let i = 0; i < GROUP_REGISTERS; i++) word |= registers[register + i] << shiftOf(i);
    bytes.block.setInt32(at, word, true);
  }
}
