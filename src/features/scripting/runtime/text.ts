import type { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { LARGE_BYTES, type Machine } from '../../../lua/machine';
import { MAX_ARRAY_SIZE } from '../../../lua/table';
import type { Args } from '../../../resp/args';
import { NO_MEMORY } from './errors';

/** Up to this length, building a string in JavaScript beats the native call. */
const SHORT_BYTES = 32;
/** Up to this many bytes are decoded in one call, for the strings in them to be cut from. */
export const MAX_SHARED_BYTES = 4096;
/** Fewer words than this are quicker to decode one by one. */
const MIN_SHARING_WORDS = 5;
/** From about this length on, Node makes strings outside the heap, where no measure of it shows them. */
const EXTERNAL_BYTES = 1_000_000;
const BYTES_PER_ELEMENT = 48;
const MANY_WORDS = 64;
/** What `replace` takes for each character that it finds. */
const BYTES_PER_REPLACEMENT = 64;
/** Scratch space for the bytes of a short string, by its length. */
const CODES = Array.from({ length: SHORT_BYTES + 1 }, (_, length) => Array.from({ length }, () => 0));

/** Bytes as a byte string. */
export function readText(block: Block, start: number, length: number): string {
  if (length === 1) return String.fromCharCode(block.getUint8(start));
  if (length > SHORT_BYTES) return block.bytes.toString('latin1', start, start + length);
  const codes = CODES[length];
  for (let i = 0; i < length; i++) codes[i] = block.getUint8(start + i);
  return String.fromCharCode.apply(undefined, codes);
}

/** The same for a script to hold. */
export function readString(machine: Machine, block: Block, start: number, length: number): string {
  if (length >= EXTERNAL_BYTES) return machine.adopt(readText(block, start, length));
  if (length > SHORT_BYTES) machine.reserve(length);
  return readText(block, start, length);
}

/** For the cells of a list, and the short strings in them. */
export function reserveElements(machine: Machine, count: number): void {
  if (count > MAX_ARRAY_SIZE) throw NO_MEMORY;
  machine.reserve(count * BYTES_PER_ELEMENT);
}

/** A request's words from `from` up to, not including, `to`, for a script to hold. */
export function readWords(machine: Machine, { items }: Args, from: number, to: number): string[] {
  if (to - from > MANY_WORDS) reserveElements(machine, to - from);
  const words: string[] = new Array(to - from);
  const shared = to - from >= MIN_SHARING_WORDS ? readSpan(items[from], items[to - 1]) : undefined;
  for (let i = from; i < to; i++) {
    const { block, start, length } = items[i];
    const offset = start - items[from].start;
    words[i - from] = shared?.slice(offset, offset + length) ?? readString(machine, block, start, length);
  }
  return words;
}

/** For text that is to become one line of a reply or of the log. */
export function reserveLine(machine: Machine, length: number): void {
  if (length >= LARGE_BYTES) machine.reserve(length * BYTES_PER_REPLACEMENT);
}

/** Two words and all between them, unless that is long. Words that share a block lie in it in order. */
function readSpan({ block, start }: Slice, last: Slice): string | undefined {
  const length = last.start + last.length - start;
  return last.block === block && length <= MAX_SHARED_BYTES ? readText(block, start, length) : undefined;
}
