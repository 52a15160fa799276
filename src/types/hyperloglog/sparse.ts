// The sparse encoding: runs of equal registers, each in one of three codes.
//
//   00llllll            1 to 64 zeros
//   01llllll llllllll   1 to 16,384 zeros
//   1vvvvvll            1 to 4 registers with a value of 1 to 32
//
// The same registers can be spelled in several ways. An update splits and joins runs just where Redis does, so
// that the bytes stay equal. Clients can store any bytes here, so nothing is trusted.

import { type Block, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { StringValue } from '../string/string';
import { CORRUPTED, HEADER_BYTES, REGISTERS } from './format';

const VALUE_CODE = 0x80;
const LONG_ZEROS_CODE = 0x40;
const MAX_SHORT_ZEROS = 64;
const MAX_VALUE = 32;
const MAX_VALUE_RUN = 4;
/** How many codes are looked at for joining, from the one before an update. */
const JOIN_REACH = 5;

const WORD_BYTES = 4;
const EACH_BYTE = 0x01_01_01_01;
const LONG_CODES = LONG_ZEROS_CODE * EACH_BYTE;
// How a big-endian word looks that starts with a code for zeros, long or short, and then one for a value.
const LONG_PAIR_MASK = 0xc0_00_80_00 | 0;
const LONG_PAIR = 0x40_00_80_00;
const SHORT_PAIR_MASK = 0xc0_80_00_00 | 0;
const SHORT_PAIR = 0x00_80_00_00;

export enum Outcome {
  Unchanged,
  Raised,
  NeedsDense,
}

function codeBytes(code: number): number {
  return code >>> 6 === 1 ? 2 : 1;
}

function valueIn(code: number): number {
  return code >= VALUE_CODE ? ((code >>> 2) & (MAX_VALUE - 1)) + 1 : 0;
}

/** How many registers the code at `at` covers. The value ends at `end`. */
function runLength(block: Block, at: number, end: number): number {
  const code = block.getUint8(at);
  if (code >= VALUE_CODE) return (code & (MAX_VALUE_RUN - 1)) + 1;
  if (code < LONG_ZEROS_CODE) return code + 1;
  if (at + 1 === end) throw CORRUPTED;
  return (((code - LONG_ZEROS_CODE) << 8) | block.getUint8(at + 1)) + 1;
}

function runLengthAt({ block, start, length }: Slice, index: number): number {
  return runLength(block, start + index, start + length);
}

function valueCode(value: number, length: number): number {
  return VALUE_CODE | ((value - 1) << 2) | (length - 1);
}

/** Appends the bytes of one run, if it has any registers. */
export function encodeRun(codes: number[], value: number, length: number): void {
  if (length === 0) return;
  if (value > 0) codes.push(valueCode(value, length));
  else if (length <= MAX_SHORT_ZEROS) codes.push(length - 1);
  else codes.push(LONG_ZEROS_CODE | ((length - 1) >>> 8), (length - 1) & 0xff);
}

/** Throws unless the runs cover the registers exactly. */
export function forEachRun(
  bytes: Slice,
  visit: (first: number, length: number, value: number, codeBytes: number) => void,
): void {
  const { block, start } = bytes;
  const end = start + bytes.length;
  let first = 0;
  for (let at = start + HEADER_BYTES; at < end; ) {
    const code = block.getUint8(at);
    const length = runLength(block, at, end);
    if (first + length > REGISTERS) throw CORRUPTED;
    visit(first, length, valueIn(code), codeBytes(code));
    first += length;
    at += codeBytes(code);
  }
  if (first !== REGISTERS) throw CORRUPTED;
}

/** A code, by its offset in the value. */
interface Place {
  readonly at: number;
  /** The code before it, or itself if it is the first. */
  readonly previous: number;
  /** How many of its registers come before the one that was looked for. */
  readonly skipped: number;
}

/** How many registers the four one-byte codes in a word cover. */
function coverOfFour(word: number): number {
  const valueBits = Math.imul((word >>> 7) & EACH_BYTE, 0x100 - MAX_VALUE_RUN);
  return (Math.imul(word & ~valueBits, EACH_BYTE) >>> 24) + WORD_BYTES;
}

/** Finds the code that covers a register. It passes the usual sequences of codes a word at a time. */
function locate({ block, start, length }: Slice, register: number): Place {
  const end = (start + length) | 0;
  let at = (start + HEADER_BYTES) | 0;
  let previous = at;
  let skipped = register | 0;
  for (;;) {
    while (at < end - WORD_BYTES) {
      const word = block.getInt32(at);
      let step = WORD_BYTES;
      let registers = 0;
      if ((word & LONG_PAIR_MASK) === LONG_PAIR) {
        step = 3;
        registers = ((word >>> 16) & (REGISTERS - 1)) + ((word >>> 8) & (MAX_VALUE_RUN - 1)) + 2;
      } else if ((word & ~(word >>> 1) & LONG_CODES) === 0) {
        registers = coverOfFour(word);
      } else if ((word & SHORT_PAIR_MASK) === SHORT_PAIR) {
        step = 2;
        registers = (word >>> 24) + ((word >>> 16) & (MAX_VALUE_RUN - 1)) + 2;
      } else break;
      if (registers > skipped) break;
      skipped = (skipped - registers) | 0;
      at = (at + step) | 0;
      previous = (at - 1) | 0;
    }
    if (at >= end) throw CORRUPTED;
    const registers = runLength(block, at, end);
    if (registers > skipped) return { at: at - start, previous: previous - start, skipped };
    skipped = (skipped - registers) | 0;
    previous = at;
    at = (at + codeBytes(block.getUint8(at))) | 0;
  }
}

export function raiseSparse(string: StringValue, register: number, rank: number, maxBytes: number): Outcome {
  if (rank > MAX_VALUE) return Outcome.NeedsDense;
  const { bytes } = string;
  const { at, previous, skipped } = locate(bytes, register);
  const code = bytes.byteAt(at);
  if (valueIn(code) >= rank) return Outcome.Unchanged;

  const codes: number[] = [];
  encodeRun(codes, valueIn(code), skipped);
  encodeRun(codes, rank, 1);
  encodeRun(codes, valueIn(code), runLengthAt(bytes, at) - 1 - skipped);
  const growth = codes.length - codeBytes(code);
  if (growth > 0 && bytes.length + growth > maxBytes) return Outcome.NeedsDense;
  replaceCodes(string, at, codeBytes(code), codes);
  joinRuns(string, previous);
  return Outcome.Raised;
}

function replaceCodes(string: StringValue, at: number, removed: number, codes: readonly number[]): void {
  const { length } = string.bytes;
  const growth = codes.length - removed;
  const { block, start } = string.resize(length + Math.max(0, growth));
  moveBytes(block, start + at + removed, start + at + codes.length, length - at - removed);
  for (let i = 0; i < codes.length; i++) block.setUint8(start + at + i, codes[i]);
  if (growth < 0) string.resize(length + growth);
}

function joinRuns(string: StringValue, from: number): void {
  let { bytes } = string;
  for (let at = from, left = JOIN_REACH; at + 1 < bytes.length && left > 0; left--) {
    const value = valueIn(bytes.byteAt(at));
    const isSame = value > 0 && value === valueIn(bytes.byteAt(at + 1));
    const length = isSame ? runLengthAt(bytes, at) + runLengthAt(bytes, at + 1) : Infinity;
    if (length <= MAX_VALUE_RUN) {
      replaceCodes(string, at, 2, [valueCode(value, length)]);
      bytes = string.bytes;
    } else {
      at += codeBytes(bytes.byteAt(at));
    }
  }
}
