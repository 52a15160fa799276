// Redis's glob dialect, as a pattern. Unlike `matchesGlob`, that can ignore case, and its work can be bounded.

import {
  ANY_BYTE,
  BYTE_VALUES,
  byteWhere,
  END,
  literal,
  lowerCase,
  type Pattern,
  repeat,
  START,
  sequence,
} from '../../../base/patterns/pattern';

const TOKEN = /\*+|\[\^?(?:\\.|[^\]]-.|[^\]])*\]?|\\?./gs;
const CLASS_ITEM = /\\(.)|([^\]])-(.)|([^\]])/gs;
const ANY_BYTES = repeat(ANY_BYTE, 0, Infinity);

function classOf(token: string, ignoresCase: boolean): Pattern {
  const isNegated = token[1] === '^';
  const fold = ignoresCase ? lowerCase : (byte: number): number => byte;
  const escaped = new Set<number>();
  const folded = new Uint8Array(BYTE_VALUES);
  for (const [, afterBackslash, from, to, single] of token.slice(isNegated ? 2 : 1).matchAll(CLASS_ITEM)) {
    const ends = [from ?? single, to ?? single].map((end) => end?.charCodeAt(0));
    if (afterBackslash) escaped.add(afterBackslash.charCodeAt(0));
    else folded.fill(1, fold(Math.min(...ends)), fold(Math.max(...ends)) + 1);
  }
  return byteWhere((byte) => (escaped.has(byte) || folded[fold(byte)] === 1) !== isNegated);
}

export function globPattern(glob: string, ignoresCase: boolean): Pattern {
  const parts = Array.from(glob.matchAll(TOKEN), ([token]) => {
    if (token[0] === '*') return ANY_BYTES;
    if (token[0] === '[') return classOf(token, ignoresCase);
    return token === '?' ? ANY_BYTE : literal(token.charCodeAt(token.length - 1), ignoresCase);
  });
  // In Redis, not even a star matches the empty text.
  if (parts.length === 1 && parts[0] === ANY_BYTES) return ANY_BYTE;
  return sequence(parts.at(-1) === ANY_BYTES ? [START, ...parts.slice(0, -1)] : [START, ...parts, END]);
}
