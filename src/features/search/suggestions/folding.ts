import { toByteString } from '../../../base/bytes/byte-string';

const NOT_ASCII = /[\x80-\xff]/;
const CONTINUATION_BYTES = /[\x80-\xbf]/g;
/** One character of well-formed UTF-8. */
const CHARACTER = /[\s\S][\x80-\xbf]*/g;

/** Takes the letter case out of a byte string, a character for a character. The result is well-formed UTF-8. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const characters = Array.from(Buffer.from(text, 'latin1').toString());
  // Lowered first, since only the small sharp s has "SS" for its capital.
  return toByteString(characters.map((it) => [...it.toLowerCase().toUpperCase().toLowerCase()][0]).join(''));
}

export function charactersOf(folded: string): string[] {
  return folded.match(CHARACTER) ?? [];
}

export function countCharacters(folded: string): number {
  return folded.replace(CONTINUATION_BYTES, '').length;
}
