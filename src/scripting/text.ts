import type { Block } from '../base/block';

/** Up to this length, which V8 also keeps flat, building a string in JavaScript beats the native call. */
const SHORT_BYTES = 12;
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
