// What globs and regular expressions are both read into. They match bytes, and only ASCII letters have a case.

/** What is on one side of a position in the text. */
export enum Side {
  Edge,
  Word,
  LineFeed,
  Other,
}

export type ByteTest = (byte: number) => boolean;
export type PositionTest = (before: Side, after: Side) => boolean;

export type Pattern =
  | { readonly kind: 'byte'; readonly accepts: ByteTest }
  | { readonly kind: 'position'; readonly holds: PositionTest }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Pattern[] }
  | { readonly kind: 'repeat'; readonly body: Pattern; readonly min: number; readonly max: number };

export const BYTE_VALUES = 256;
const UPPER_A = 0x41;
const UPPER_Z = 0x5a;
const CASE_BIT = 0x20;

/** By byte. */
export const SIDES: readonly Side[] = Array.from({ length: BYTE_VALUES }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (character === '\n') return Side.LineFeed;
  return /\w/.test(character) ? Side.Word : Side.Other;
});

export function lowerCase(byte: number): number {
  return byte >= UPPER_A && byte <= UPPER_Z ? byte | CASE_BIT : byte;
}

/** For a letter, its other case. */
export function otherCase(byte: number): number {
  return lowerCase(byte ^ CASE_BIT) === lowerCase(byte) ? byte ^ CASE_BIT : byte;
}

export const byteWhere = (accepts: ByteTest): Pattern => ({ kind: 'byte', accepts });
export const positionWhere = (holds: PositionTest): Pattern => ({ kind: 'position', holds });
export const sequence = (parts: readonly Pattern[]): Pattern => ({ kind: 'sequence', parts });
export const repeat = (body: Pattern, min: number, max: number): Pattern => ({
  kind: 'repeat',
  body,
  min,
  max,
});

export function literal(wanted: number, ignoresCase: boolean): Pattern {
  const other = ignoresCase ? otherCase(wanted) : wanted;
  return byteWhere((byte) => byte === wanted || byte === other);
}

export const NOTHING: Pattern = sequence([]);
export const ANY_BYTE: Pattern = byteWhere(() => true);
export const START: Pattern = positionWhere((before) => before === Side.Edge);
export const END: Pattern = positionWhere((_, after) => after === Side.Edge);
