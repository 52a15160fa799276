/** Up to this length, a loop in JavaScript beats the call into native code. */
const SHORT_RUN_BYTES = 128;
/** The same for moving, whose native call needs no view. */
const SHORT_MOVE_BYTES = 64;
/** The same for comparing, whose native call is dearer. */
const SHORT_COMPARISON_BYTES = 256;
/** Up to this length, the plainest loop is quickest, and small enough to be inlined. */
const MAX_NAME_BYTES = 64;
const WORD_BYTES = 4;
const CHUNK_BYTES = 4 * WORD_BYTES;

/** A run of memory that can be read by the word (it is a DataView) or handed to native calls (`bytes`). */
export class Block extends DataView<ArrayBufferLike> {
  readonly bytes: Buffer;
  /** The same as `byteLength`, which V8 takes some 15 ns to read. */
  readonly size: number;

  constructor(bytes: Buffer) {
    super(bytes.buffer, bytes.byteOffset, bytes.length);
    this.bytes = bytes;
    this.size = bytes.length;
  }

  /** The content is arbitrary: show only what you have written. */
  static allocate(length: number): Block {
    return new Block(Buffer.allocUnsafeSlow(length));
  }
}

export const EMPTY_BLOCK: Block = Block.allocate(0);

/** Copies between ranges that do not overlap; see `moveBytes` for those that may. */
export function copyBytes(source: Block, from: number, target: Block, to: number, length: number): void {
  if (length > SHORT_RUN_BYTES) {
    source.bytes.copy(target.bytes, to, from, from + length);
  } else if (length >= CHUNK_BYTES) {
    copyChunks(source, from, target, to, length);
  } else if (length >= WORD_BYTES) {
    const last = length - WORD_BYTES;
    for (let i = 0; i < last; i += WORD_BYTES) target.setInt32(to + i, source.getInt32(from + i, true), true);
    target.setInt32(to + last, source.getInt32(from + last, true), true);
  } else {
    for (let i = 0; i < length; i++) target.setUint8(to + i, source.getUint8(from + i));
  }
}

/** Four words a turn share the loop's checks. The last chunk may overlap the one before it. */
function copyChunks(source: Block, from: number, target: Block, to: number, length: number): void {
  const last = length - CHUNK_BYTES;
  for (let i = 0; ; i = Math.min(i + CHUNK_BYTES, last)) {
    target.setInt32(to + i, source.getInt32(from + i, true), true);
    target.setInt32(to + i + 4, source.getInt32(from + i + 4, true), true);
    target.setInt32(to + i + 8, source.getInt32(from + i + 8, true), true);
    target.setInt32(to + i + 12, source.getInt32(from + i + 12, true), true);
    if (i === last) return;
  }
}

/** Moves a range within one block. */
export function moveBytes(block: Block, from: number, to: number, length: number): void {
  if (length <= 0 || from === to) return;
  if (length > SHORT_MOVE_BYTES) block.bytes.copyWithin(to, from, from + length);
  else if (to < from) moveDown(block, from, to, length);
  else moveUp(block, from, to, length);
}

function moveDown(block: Block, from: number, to: number, length: number): void {
  let i = 0;
  for (; i + WORD_BYTES <= length; i += WORD_BYTES)
    block.setInt32(to + i, block.getInt32(from + i, true), true);
  for (; i < length; i++) block.setUint8(to + i, block.getUint8(from + i));
}

function moveUp(block: Block, from: number, to: number, length: number): void {
  let i = length - WORD_BYTES;
  for (; i >= 0; i -= WORD_BYTES) block.setInt32(to + i, block.getInt32(from + i, true), true);
  for (i += WORD_BYTES - 1; i >= 0; i--) block.setUint8(to + i, block.getUint8(from + i));
}

export function equalBytes(a: Block, aStart: number, b: Block, bStart: number, length: number): boolean {
  if (length < WORD_BYTES || length > MAX_NAME_BYTES) {
    return compareBytes(a, aStart, length, b, bStart, length) === 0;
  }
  // Names tend to share a prefix, so the last word tells them apart soonest.
  const last = length - WORD_BYTES;
  let difference = a.getInt32(aStart + last, true) ^ b.getInt32(bStart + last, true);
  for (let i = 0; difference === 0 && i < last; i += WORD_BYTES)
    difference = a.getInt32(aStart + i, true) ^ b.getInt32(bStart + i, true);
  return difference === 0;
}

/** How many bytes are the same at the start of both ranges, in whole words. */
function equalPrefix(a: Block, aStart: number, b: Block, bStart: number, length: number): number {
  let i = 0;
  while (i + CHUNK_BYTES <= length && equalChunks(a, aStart + i, b, bStart + i)) i += CHUNK_BYTES;
  while (i + WORD_BYTES <= length && a.getInt32(aStart + i, true) === b.getInt32(bStart + i, true)) {
    i += WORD_BYTES;
  }
  return i;
}

function equalChunks(a: Block, aAt: number, b: Block, bAt: number): boolean {
  return (
    a.getInt32(aAt, true) === b.getInt32(bAt, true) &&
    a.getInt32(aAt + 4, true) === b.getInt32(bAt + 4, true) &&
    a.getInt32(aAt + 8, true) === b.getInt32(bAt + 8, true) &&
    a.getInt32(aAt + 12, true) === b.getInt32(bAt + 12, true)
  );
}

/** Orders as memcmp does, the shorter first on a tie: negative, zero or positive. */
export function compareBytes(
  a: Block,
  aStart: number,
  aLength: number,
  b: Block,
  bStart: number,
  bLength: number,
): number {
  const shared = Math.min(aLength, bLength);
  if (shared > SHORT_COMPARISON_BYTES) {
    return a.bytes.compare(b.bytes, bStart, bStart + bLength, aStart, aStart + aLength);
  }
  for (let i = equalPrefix(a, aStart, b, bStart, shared); i < shared; i++) {
    const difference = a.getUint8(aStart + i) - b.getUint8(bStart + i);
    if (difference !== 0) return difference;
  }
  return aLength - bLength;
}

/** Writes a byte string: one character per byte. */
export function writeText(target: Block, to: number, text: string): void {
  if (text.length > SHORT_RUN_BYTES / WORD_BYTES) target.bytes.write(text, to, 'latin1');
  else for (let i = 0; i < text.length; i++) target.setUint8(to + i, text.charCodeAt(i));
}
