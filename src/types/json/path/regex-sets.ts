// Sets of code points, for regular expressions.

import { SIDES, Side } from '../../../base/patterns/pattern';

export type CodeSet = (code: number) => boolean;

const FIRST_NON_ASCII = 0x80;
const MAX_REMEMBERED = 256;

const among =
  (characters: RegExp): CodeSet =>
  (code) =>
    characters.test(String.fromCodePoint(code));

const isWord = among(/[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u);

/** By the letter after the backslash. */
export const UNICODE_CLASSES: Readonly<Record<string, CodeSet>> = {
  d: among(/\p{Nd}/u),
  s: among(/\p{White_Space}/u),
  w: isWord,
};

export function isAsciiCode(code: number): boolean {
  return code < FIRST_NON_ASCII;
}

export function sideOf(code: number): Side {
  if (isAsciiCode(code)) return SIDES[code];
  return isWord(code) ? Side.Word : Side.Other;
}

/** A general category, a script or a binary property. Undefined if there is none of that name. */
export function propertySet(name: string): CodeSet | undefined {
  if (!/^\w+(=\w+)?$/.test(name)) return undefined;
  const capitalised = name[0].toUpperCase() + name.slice(1);
  for (const spelling of [name, capitalised, `Script=${capitalised}`]) {
    try {
      return among(new RegExp(`\\p{${spelling}}`, 'u'));
    } catch {
      // JavaScript has no other way to ask whether it knows a property.
    }
  }
  return undefined;
}

export function complement(set: CodeSet): CodeSet {
  return (code) => !set(code);
}

export function ignoringCase(set: CodeSet): CodeSet {
  return (code) => {
    const character = String.fromCodePoint(code);
    const upper = character.toUpperCase();
    const cases = [character, character.toLowerCase(), upper, upper.toLowerCase()];
    return cases.some((it) => it.length === character.length && set(it.codePointAt(0) as number));
  };
}

/** For a set that is slow to ask. */
export function remembering(set: CodeSet): CodeSet {
  const answers = new Map<number, boolean>();
  return (code) => {
    let answer = answers.get(code);
    if (answer === undefined) {
      if (answers.size === MAX_REMEMBERED) answers.clear();
      answer = set(code);
      answers.set(code, answer);
    }
    return answer;
  };
}
