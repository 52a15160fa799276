import { isUtf8 } from 'node:buffer';
import { Block, writeText } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { CHINESE, segmentsOf } from './languages';
import { lowerCase } from './letters';

export const DEFAULT_STOP_WORDS: readonly string[] =
  `a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to
  was will with`.split(/\s+/);

const SEPARATORS = ' \t\n\r\v\f,./(){}[]:;~!@#$%^&*-=+|\'`"<>?';
const BACKSLASH = 0x5c;
const NOT_ASCII = 0x80;
const DELETE = 0x7f;
const FIRST_ROOM = 256;

const IS_SEPARATOR = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(SEPARATORS.includes(String.fromCharCode(byte))),
);

/** What each byte is in a word: 0 for a control character, which is left out. */
const LOWERED = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0x20 || byte === DELETE) return 0;
  return byte < NOT_ASCII ? String.fromCharCode(byte).toLowerCase().charCodeAt(0) : byte;
});

export function isSeparator(byte: number): boolean {
  return IS_SEPARATOR[byte] === 1;
}

/** Takes a word in lower case, which is good for the call, and where in the text it stood. */
export type WordVisitor = (word: Slice, start: number, end: number) => void;

/** Cuts text into words, at spaces and at punctuation that has no backslash before it. */
export class Tokenizer {
  private readonly usual = Block.allocate(FIRST_ROOM);
  private readonly word = Slice.empty();

  split(text: Slice, language: string, visit: WordVisitor): void {
    const { bytes } = text.block;
    const end = text.start + text.length;
    for (let at = text.start; at < end; at++) {
      if (IS_SEPARATOR[bytes[at]]) continue;
      const start = at;
      let seen = 0;
      for (; at < end && !IS_SEPARATOR[bytes[at]]; at += bytes[at] === BACKSLASH ? 2 : 1) seen |= bytes[at];
      at = Math.min(at, end);
      if (language === CHINESE && seen & NOT_ASCII && isUtf8(bytes.subarray(start, at))) {
        this.segment(text.part(start - text.start, at - start), start - text.start, visit);
      } else if (this.lower(bytes, start, at)) {
        visit(this.word, start - text.start, at - text.start);
      }
    }
  }

  /** Makes `word` of the bytes, and returns whether anything is left of them. */
  private lower(bytes: Buffer, start: number, end: number): boolean {
    const block = this.roomFor(end - start);
    const target = block.bytes;
    let length = 0;
    let seen = 0;
    for (let at = start; at < end; at++) {
      if (bytes[at] === BACKSLASH && ++at === end) break;
      const byte = LOWERED[bytes[at]];
      if (byte !== 0) target[length++] = byte;
      seen |= byte;
    }
    this.word.point(block, 0, length);
    if (seen & NOT_ASCII) this.hold(lowerCase(this.word.toString()));
    return length > 0;
  }

  private segment(run: Slice, offset: number, visit: WordVisitor): void {
    let start = offset;
    for (const [piece, isWord] of segmentsOf(run.toString())) {
      if (isWord) visit(this.hold(lowerCase(piece)), start, start + piece.length);
      start += piece.length;
    }
  }

  private hold(word: string): Slice {
    const block = this.roomFor(word.length);
    writeText(block, 0, word);
    return this.word.point(block, 0, word.length);
  }

  private roomFor(length: number): Block {
    return length <= FIRST_ROOM ? this.usual : Block.allocate(length);
  }
}
