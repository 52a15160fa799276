// Ways to pick terms out of a list that is in the order of their bytes.

import { Block, copyBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { once } from '../../../base/once';
import { isContinuation } from './letters';

export const MAX_PATTERN_BYTES = 1024;
const MAX_CHARACTER_BYTES = 4;
const AFTER_ALL_CHARACTERS = 0xff;

export interface TermPattern {
  /** All that match start with this. */
  readonly prefix: Slice;
  test(term: Slice): boolean;
  /** For the term that has just failed the test: a text before which no later term can pass. It is good for a moment. */
  leapFrom?(term: Slice): Slice | undefined;
}

export function affixPattern(text: string, isPrefix: boolean, isSuffix: boolean): TermPattern {
  if (!isSuffix) return { prefix: Slice.of(text), test: () => true };
  return {
    prefix: Slice.empty(),
    test: (term) => (isPrefix ? term.toString().includes(text) : term.toString().endsWith(text)),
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
    test: (term) => follows(steps, term),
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
  while (end < text.length && end - start < MAX_CHARACTER_BYTES && isContinuation(text.byteAt(end))) end++;
  return end;
}

/** A character's bytes as one number. Shorter characters start with lower bytes, so the order is kept. */
function characterAt(text: Slice, start: number, end: number): number {
  let bits = 0;
  for (let at = start; at < end; at++) bits = bits * 256 + text.byteAt(at);
  return bits;
}

const NO_DEAD_END = -1;
/** No term is followed for more characters than a word has, and a few more. */
const leapRoom = once(() => Block.allocate(2 * MAX_PATTERN_BYTES * MAX_CHARACTER_BYTES));

/**
 * The terms within a Levenshtein distance of a word. As in Redis, one passes also if it is that near without its last
 * character, and with it is that near to a start of the word: "kettle" for "kettel".
 *
 * The work for a term's start is kept for the next term.
 */
export class FuzzyPattern implements TermPattern {
  readonly prefix: Slice = Slice.empty();
  private readonly sought: number[] = [];
  /** The characters last tested, and before and after each the distances to all the starts of the word. */
  private readonly path: number[] = [];
  private readonly rows: number[][] = [[0]];
  private known = 0;
  /** Where in the last term the character starts, if there is one, after which nothing could match. */
  private deadEnd = NO_DEAD_END;
  private readonly leap = Slice.empty();

  constructor(
    word: string,
    private readonly distance: number,
  ) {
    const bytes = Slice.of(word);
    for (let at = 0; at < bytes.length; at = afterCharacter(bytes, at))
      this.rows[0].push(this.sought.push(characterAt(bytes, at, afterCharacter(bytes, at))));
  }

  test(term: Slice): boolean {
    let depth = 0;
    for (let at = 0, end = 0; at < term.length; at = end, depth++) {
      end = afterCharacter(term, at);
      const character = characterAt(term, at, end);
      if (depth < this.known && this.path[depth] === character) continue;
      this.known = depth;
      this.path[depth] = character;
      if (this.extend(depth, character) > this.distance) {
        this.deadEnd = at;
        return false;
      }
      this.known++;
    }
    this.deadEnd = NO_DEAD_END;
    return this.isNearAt(depth) || (depth > 0 && this.isNearAt(depth - 1));
  }

  /** At a dead end no edit is left, so only a character that goes on with the word can take its place. */
  leapFrom(term: Slice): Slice | undefined {
    const { sought, deadEnd, known } = this;
    if (deadEnd === NO_DEAD_END) return undefined;
    const row = this.rows[known];
    let next = 0;
    for (let i = 0; i < sought.length; i++) {
      if (row[i] <= this.distance && sought[i] > this.path[known] && (next === 0 || sought[i] < next))
        next = sought[i];
    }
    next ||= AFTER_ALL_CHARACTERS;
    const room = leapRoom();
    copyBytes(term.block, term.start, room, 0, deadEnd);
    let end = deadEnd;
    for (let shift = (31 - Math.clz32(next)) & ~7; shift >= 0; shift -= 8) room.bytes[end++] = next >>> shift;
    return this.leap.point(room, 0, end);
  }

  /** Whether so many characters of the last term are near enough to the whole word. */
  private isNearAt(depth: number): boolean {
    return this.rows[depth][this.sought.length] <= this.distance;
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
