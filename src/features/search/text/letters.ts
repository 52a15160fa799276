// Text is in byte strings. What is valid UTF-8 has Unicode's letter cases, and anything else those of ASCII.

import { isUtf8 } from 'node:buffer';
import { toByteString } from '../../../base/bytes/byte-string';

const NOT_ASCII = /[\x80-\xff]/;
const ESCAPE = /\\([\t-\r -/:-@[-`{-~])/g;

export function isAscii(text: string): boolean {
  return !NOT_ASCII.test(text);
}

/** Takes a byte string through a function of Unicode text. Undefined if it is not UTF-8. */
export function asUnicode(text: string, change: (text: string) => string): string | undefined {
  if (isAscii(text)) return toByteString(change(text));
  const bytes = Buffer.from(text, 'latin1');
  return isUtf8(bytes) ? toByteString(change(bytes.toString())) : undefined;
}

/** A sigma's form does not depend on its place, so that a word's start is lowered as the word is. */
export function lowerCase(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  return (
    asUnicode(text, (it) => it.replaceAll('Σ', 'σ').toLowerCase()) ??
    text.replace(/[A-Z]+/g, (it) => it.toLowerCase())
  );
}

/** For sorting, where "ß" is "ss". */
export function foldCase(text: string): string {
  return lowerCase((!isAscii(text) && asUnicode(text, (it) => it.toUpperCase())) || text);
}

/** Drops each backslash that stands before punctuation or a space. */
export function dropEscapes(text: string): string {
  return text.includes('\\') ? text.replace(ESCAPE, '$1') : text;
}

export function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

export function isSpace(byte: number): boolean {
  return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
}
