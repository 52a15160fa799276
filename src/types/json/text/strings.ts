// JavaScript escapes the same characters as Redis, and leaves those from 0x7f on alone. So for a byte string,
// `JSON.stringify` and `JSON.parse` convert to and from canonical text.

import { isUtf8 } from 'node:buffer';
import { type Block, writeText } from '../../../base/bytes/block';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { endOfPlainRun } from './scanning';

const NOT_UTF8 = new ReplyError("Couldn't parse as UTF-8 string");
const KEPT_BYTES = 64 * 1024;

export function ensureUtf8({ block, start, length }: Slice): void {
  if (!isUtf8(new Uint8Array(block.buffer, block.byteOffset + start, length))) throw NOT_UTF8;
}

export function quoted(bytes: string): string {
  return JSON.stringify(bytes);
}

export function unquoted(text: string): string {
  return text.includes('\\') ? JSON.parse(text) : text.slice(1, -1);
}

/** The bytes that a string's text stands for. Unless it has escapes, they are borrowed. */
export function contentOf(text: Slice): Slice {
  const closing = text.start + text.length - 1;
  const isPlain = endOfPlainRun(text.block, text.start + 1, closing) === closing;
  return isPlain ? text.part(1, text.length - 2) : Slice.of(unquoted(text.toString()));
}

/** Whether the bytes at `start`, which must be at least as many, begin with a byte string. */
export function spells(block: Block, start: number, text: string): boolean {
  for (let i = text.length - 1; i >= 0; i--)
    if (block.getUint8(start + i) !== text.charCodeAt(i)) return false;
  return true;
}

export function lengthOf(pieces: readonly Slice[]): number {
  let length = 0;
  for (const piece of pieces) length += piece.length;
  return length;
}

export function copyAll(pieces: readonly Slice[], target: Block, start: number): void {
  let at = start;
  for (const piece of pieces) {
    piece.copyTo(target, at);
    at += piece.length;
  }
}

export function joined(pieces: readonly Slice[]): Slice {
  return pieces.length === 1 ? pieces[0] : Slice.of(Buffer.concat(pieces.map((piece) => piece.view())));
}

/** What takes text, a piece at a time. A reply is one. */
export interface Sink {
  raw(block: Block, start: number, length: number): void;
}

export function write(sink: Sink, { block, start, length }: Slice): void {
  sink.raw(block, start, length);
}

export class TextBuffer extends ByteBuffer implements Sink {
  raw(block: Block, start: number, length: number): void {
    this.append(block, start, length);
  }

  /** A byte string. */
  text(text: string): void {
    this.reserve(text.length);
    writeText(this.block, this.end, text);
    this.end += text.length;
  }

  /** Empties the buffer. What it held is good until the next write. */
  take(): Slice {
    const text = new Slice(this.block, this.start, this.length);
    this.consume(this.length);
    this.trim(KEPT_BYTES);
    return text;
  }
}
