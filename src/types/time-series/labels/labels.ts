// A series' labels share one slot: how many bytes they take, then each name and value behind its length.

import { writeText } from '../../../base/bytes/block';
import { readVarint, varintBytes, writeVarint } from '../../../base/bytes/varint';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { sizedBytes } from '../../../store/entries/sized-bytes';

/** Byte strings. A series may have several labels of one name, as in Redis. */
export type Label = readonly [name: string, value: string];

/** Of the names and values that a command gives one series. */
export const MAX_LABEL_BYTES: number = 1024 * 1024;

const HEADER_BYTES = 4;

/** NULL for none. */
export function storeLabels(memory: Memory, labels: readonly Label[]): Handle {
  if (labels.length === 0) return NULL;
  const texts = labels.flat();
  const bytes = texts.reduce((sum, text) => sum + sizedBytes(text.length), 0);
  const handle = memory.allocate(HEADER_BYTES + bytes);
  const block = memory.block(handle);
  block.setInt32(offsetOf(handle), bytes, true);
  let at = offsetOf(handle) + HEADER_BYTES;
  for (const text of texts) {
    at = writeVarint(block, at, text.length);
    writeText(block, at, text);
    at += text.length;
  }
  return handle;
}

export function loadLabels(memory: Memory, handle: Handle): Label[] {
  if (handle === NULL) return [];
  const block = memory.block(handle);
  const start = offsetOf(handle) + HEADER_BYTES;
  // One native call for them all.
  const all = block.bytes.toString('latin1', start, start + block.getInt32(offsetOf(handle), true));
  let at = 0;
  const nextText = (): string => {
    const length = readVarint(block, start + at);
    at += varintBytes(length) + length;
    return all.slice(at - length, at);
  };
  const labels: Label[] = [];
  while (at < all.length) labels.push([nextText(), nextText()]);
  return labels;
}

export function valueOfLabel(labels: readonly Label[], name: string): string | undefined {
  return labels.find((label) => label[0] === name)?.[1];
}
