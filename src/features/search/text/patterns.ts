// Ways to pick terms out of a list that is in the order of their bytes.

import { Slice } from '../../../base/bytes/slice';
import { isContinuation } from './letters';

export const MATCH = -1;
export const MISS = -2;

export interface TermPattern {
  /** All that match start with this. */
  readonly prefix: Slice;
  /** MATCH, MISS, or a number of bytes such that no term which starts with as many of this one's can match. */
  test(term: Slice): number;
}

export function affixPattern(text: string, isPrefix: boolean, isSuffix: boolean): TermPattern {
  if (!isSuffix) return { prefix: Slice.of(text), test: () => MATCH };
  return {
    prefix: Slice.empty(),
    test: (term) =>
      (isPrefix ? term.toString().includes(text) : term.toString().endsWith(text)) ? MATCH : MISS,
  };
}

const ANY_RUN = -1;
const ANY_CHARACTER = -2;
const WILDCARDS: Readonly<Record<string, number>> = { '*': ANY_RUN, '?': ANY_CHARACTER };

/** `*` stands for any characters and `?` for one, unless a backslash comes before. */
export function wildcardPattern(text: string): TermPattern {
  const steps = (text.match(/\\?[\s\S]/g) ?? []).map((it) => WILDCARDS[it] ?? it.charCodeAt(it.length - 1));
  const firstWildcard = steps.findIndex((it) => it < 0);
  return {
    prefix: Slice.of(Buffer.from(firstWildcard < 0 ? steps : steps.slice(0, firstWildcard))),
    test: (term) => (follows(steps, term) ? MATCH : MISS),
  };
}

/** Only the last star is ever tried again, so the work is at most the product of the lengths. */
function follows(steps: readonly number[], term: Slice): boolean {
  let step = 0;
  let afterStar = -1;
  let starEnd = 0;
  for (let at = 0; at < term.length; ) {
    const wanted = step < steps.length ? steps[step++] : undefined;
    if (wanted === ANY_RUN) [afterStar, starEnd] = [step, at];
    else if (wanted === ANY_CHARACTER) at = afterCharacter(term, at);
    else if (wanted === term.byteAt(at)) at++;
    else if (afterStar < 0) return false;
    else {
      step = afterStar;
      at = starEnd = afterCharacter(term, starEnd);
    }
  }
  while (steps[step] === ANY_RUN) step++;
  return step === steps.length;
}

function afterCharacter(text: Slice, start: number): number {
  let end = start + 1;
  while (end < text.length && end - start < Int32Array.BYTES_PER_ELEMENT && isContinuation(text.byteAt(end)))
    end++;
  return end;
}

/** A character's bytes as one number, which is enough to tell it from others. */
function characterAt(text: Slice, start: number, end: number): number {
  let bits = 0;
  for (let at = start; at < end; at++) bits = (bits << 8) | text.byteAt(at);
  return bits;
}

/** The terms within a Levenshtein distance of a word. The work for a term's start is kept for the next term. */
export class FuzzyPattern implements TermPattern {
  readonly prefix: Slice = Slice.empty();
  private readonly sought: number[] = [];
  /** The characters last tested, and before and after each the distances to all the starts of the word. */
  private readonly path: number[] = [];
  private readonly rows: number[][];
  private known = 0;

  constructor(
    word: string,
    private readonly distance: number,
  ) {
    const bytes = Slice.of(word);
    for (let at = 0; at < bytes.length; at = afterCharacter(bytes, at))
      this.sought.push(characterAt(bytes, at, afterCharacter(bytes, at)));
    this.rows = [Array.from({ length: this.sought.length + 1 }, (_, i) => i)];
  }

  test(term: Slice): number {
    let depth = 0;
    for (let at = 0; at < term.length; depth++) {
      const end = afterCharacter(term, at);
      const character = characterAt(term, at, end);
      at = end;
      if (depth < this.known && this.path[depth] === character) continue;
      this.known = depth;
      if (this.extend(depth, character) > this.distance) return end;
      this.path[this.known++] = character;
    }
    return this.rows[depth][this.sought.length] <= this.distance ? MATCH : MISS;
  }

  /** Fills the row after `depth` characters and this one, and returns its least distance. */
  private extend(depth: number, character: number): number {
    const { sought, rows } = this;
    const above = rows[depth];
    rows[depth + 1] ??= above.slice();
    const row = rows[depth + 1];
    row[0] = depth + 1;
    let least = row[0];
    for (let i = 0; i < sought.length; i++) {
      row[i + 1] = Math.min(above[i] + (sought[i] === character ? 0 : 1), above[i + 1] + 1, row[i] + 1);
      least = Math.min(least, row[i + 1]);
    }
    return least;
  }
}
