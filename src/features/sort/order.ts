// Puts SORT's elements in order. They are byte strings, so `<` compares them as memcmp does.

import { ReplyError } from '../../base/errors';
import { parseDoubleText } from '../../base/numbers/double';
import type { Database } from '../../store/database';
import type { SortQuery } from './query';

const NOT_A_NUMBER = new ReplyError("ERR One or more scores can't be converted into double");
const DECIMAL_CHARACTERS = /^[-+.\de]*$/i;
const INFINITE = /^[-+]?inf/i;

type Comparison = (a: number, b: number) => number;

function compareTexts(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** Unlike a sorted set's score, it may be empty or out of range, ends at a zero byte, and is never hexadecimal. */
function toScore(weight: string | undefined = ''): number {
  const text = weight.includes('\0') ? weight.slice(0, weight.indexOf('\0')) : weight;
  let score = NaN;
  if (DECIMAL_CHARACTERS.test(text)) score = Number(text);
  else if (INFINITE.test(text)) score = parseDoubleText(text);
  if (Number.isNaN(score)) throw NOT_A_NUMBER;
  return score;
}

/** Equal scores are ordered by their elements. */
function byScore(weights: readonly (string | undefined)[], elements: readonly string[]): Comparison {
  const scores = weights.map(toScore);
  return (a, b) => {
    if (scores[a] === scores[b]) return compareTexts(elements[a], elements[b]);
    return scores[a] < scores[b] ? -1 : 1;
  };
}

/** A missing weight comes first. */
function byText(weights: readonly (string | undefined)[]): Comparison {
  return (a, b) => {
    const first = weights[a];
    const second = weights[b];
    if (first !== undefined && second !== undefined) return compareTexts(first, second);
    return Number(first !== undefined) - Number(second !== undefined);
  };
}

export function sortElements(db: Database, elements: readonly string[], query: SortQuery): string[] {
  const { by, isAlpha, isDescending } = query;
  const weights = by ? elements.map((element) => by(db, element)) : elements;
  const compare = isAlpha ? byText(weights) : byScore(weights, elements);
  return elements
    .map((_, index) => index)
    .sort(isDescending ? (a, b): number => compare(b, a) : compare)
    .map((index) => elements[index]);
}
