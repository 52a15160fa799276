import type { Slice } from './bytes/slice';

const STAR = 0x2a;
const QUESTION = 0x3f;
const OPEN = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE = 0x5d;
const CARET = 0x5e;
const DASH = 0x2d;
const NO_MATCH = -1;
/** As in Redis, a pattern with more runs of stars than this before its last token matches nothing. */
const MAX_STAR_RUNS = 1000;

/**
 * Redis's glob dialect: `*`, `?`, `[a-z]`, `[^a]` and `\`. Every token but `*` takes one byte, so only the
 * latest star ever needs another try, and the time is at most the product of the two lengths.
 */
export function matchesGlob(pattern: Slice, text: Slice): boolean {
  if (text.length === 0) return pattern.length === 0;
  let at = 0;
  let afterStar = NO_MATCH;
  let retryFrom = 0;
  let starRuns = 0;
  for (let i = 0; i < text.length; ) {
    if (at < pattern.length && pattern.byteAt(at) === STAR) {
      afterStar = ++at;
      if (at === pattern.length) return true;
      if (pattern.byteAt(at) !== STAR && ++starRuns > MAX_STAR_RUNS) return false;
      retryFrom = i;
      continue;
    }
    at = at < pattern.length ? matchToken(pattern, at, text.byteAt(i)) : NO_MATCH;
    if (at !== NO_MATCH) i++;
    else if (afterStar === NO_MATCH) return false;
    else {
      at = afterStar;
      i = ++retryFrom;
    }
  }
  while (at < pattern.length && pattern.byteAt(at) === STAR) at++;
  return at === pattern.length;
}

/** KEYS and the SCAN family take a lone star to match everything, even the empty name. */
export function matchesFilter(pattern: Slice | undefined, name: Slice): boolean {
  return !pattern || (pattern.length === 1 && pattern.byteAt(0) === STAR) || matchesGlob(pattern, name);
}

/** Returns where the next token starts, if this one takes the byte. */
function matchToken(pattern: Slice, at: number, byte: number): number {
  const token = pattern.byteAt(at);
  if (token === QUESTION) return at + 1;
  if (token === OPEN) return matchClass(pattern, at + 1, byte);
  const literalAt = token === BACKSLASH && at + 1 < pattern.length ? at + 1 : at;
  return pattern.byteAt(literalAt) === byte ? literalAt + 1 : NO_MATCH;
}

function matchClass(pattern: Slice, start: number, byte: number): number {
  const negated = start < pattern.length && pattern.byteAt(start) === CARET;
  let found = false;
  let at = negated ? start + 1 : start;
  while (at < pattern.length) {
    const first = pattern.byteAt(at++);
    if (first === CLOSE) break;
    if (first === BACKSLASH && at < pattern.length) {
      if (pattern.byteAt(at++) === byte) found = true;
    } else if (at + 1 < pattern.length && pattern.byteAt(at) === DASH) {
      const last = pattern.byteAt(at + 1);
      if (byte >= Math.min(first, last) && byte <= Math.max(first, last)) found = true;
      at += 2;
    } else if (first === byte) found = true;
  }
  return found !== negated ? at : NO_MATCH;
}
