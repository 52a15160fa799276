import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import type { Words } from '../words';

/** By the name of each option, what a good value is. */
export type ClauseRules = Readonly<Record<string, (text: string) => boolean>>;

export const isAnything = (): boolean => true;
export const isNumber = (text: string): boolean => Number.isFinite(parseDoubleText(text));
export const isCount = (text: string): boolean => /^\d+$/.test(text) && Number(text) > 0;

/** A count, and then that many words. */
export function readClause(words: Words, clause: string, rules: ClauseRules): Map<string, string> {
  if (words.isAtEnd) throw new ReplyError('Missing argument count');
  const count = words.integer(new ReplyError('Invalid argument count: expected an unsigned integer'));
  if (count % 2 === 1)
    throw new ReplyError(
      `Invalid argument count: ${count} (must be a positive even number for key/value pairs)`,
    );
  return readPairs(words, count, clause, rules);
}

/** Options with their values, by their names in upper case. */
export function readPairs(
  words: Words,
  count: number,
  clause: string,
  rules: ClauseRules,
): Map<string, string> {
  if (count > words.remaining)
    throw new ReplyError(
      `Not enough arguments in ${clause}, specified ${count} but provided only ${words.remaining}`,
    );
  const values = new Map<string, string>();
  for (let left = count; left > 0; left -= 2) {
    const given = words.text();
    const name = given.toUpperCase();
    if (!Object.hasOwn(rules, name)) throw new ReplyError(`Unknown argument \`${given}\` in ${clause}`);
    if (values.has(name)) throw new ReplyError(`Duplicate ${name} argument`);
    if (left === 1) throw new ReplyError(`Missing argument value for ${name}`);
    if (!rules[name](words.peek())) throw new ReplyError(`Invalid ${name} value`);
    values.set(name, words.text());
  }
  return values;
}

/** The name that a YIELD_SCORE_AS gives, if one comes next. */
export function readScoreName(words: Words): string | undefined {
  return words.take('YIELD_SCORE_AS')
    ? words.text(new ReplyError('Missing argument value for YIELD_SCORE_AS'))
    : undefined;
}
