import type { Block } from '../base/block';
import type { Args } from '../resp/args';

/** Up to this length, which V8 also keeps flat, building a string in JavaScript beats the native call. */
const SHORT_BYTES = 12;
/** Up to this many bytes are decoded in one call, for the strings in them to be cut from. */
export const MAX_SHARED_BYTES = 4096;
const { fromCharCode } = String;

/** Bytes as a byte string. */
export function readText(block: Block, start: number, length: number): string {
  const { bytes } = block;
  const end = start + length;
  if (length > SHORT_BYTES) return bytes.toString('latin1', start, end);
  let text = '';
  let at = start;
  for (; at + 4 <= end; at += 4) text += fromCharCode(bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]);
  for (; at < end; at++) text += fromCharCode(bytes[at]);
  return text;
}

/** A request's words from `from` on, as byte strings. Words that share a block lie in it in order. */
export function readWords({ items, count }: Args, from: number): string[] {
  const words: string[] = [];
  if (from === count) return words;
  const { block, start } = items[from];
  const last = items[count - 1];
  const span = last.start + last.length - start;
  const shared = last.block === block && span <= MAX_SHARED_BYTES ? readText(block, start, span) : undefined;
  for (let i = from; i < count; i++) {
    const word = items[i];
    words.push(
      shared === undefined
        ? word.toString()
        : shared.slice(word.start - start, word.start - start + word.length),
    );
  }
  return words;
}
