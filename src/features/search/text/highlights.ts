// HIGHLIGHT and SUMMARIZE: the text of a field, with its matches marked or cut down to what lies around them.

import { isContinuation } from './letters';
import { isSeparator } from './tokenizer';

/** Matches that are no more words apart than this share a fragment. */
const MAX_GAP_WORDS = 8;
/** Context is asked for in words, and taken in bytes. */
const BYTES_PER_WORD = 6;
const SPACES = /[\t-\r ]+/g;

/** A word of the text that the query matches. */
export interface Mark {
  readonly start: number;
  readonly end: number;
  /** Which word it is, leaving out stop words. */
  readonly position: number;
  readonly term: number;
  /** More for a rarer term. */
  readonly worth: number;
}

export interface Tags {
  readonly open: string;
  readonly close: string;
}

export interface Summary {
  readonly fragments: number;
  readonly words: number;
  readonly separator: string;
}

type Fragment = readonly Mark[];

export const NO_TAGS: Tags = { open: '', close: '' };

/** The text from `start` to `end`, which takes in all of the marks. */
export function highlight(
  text: string,
  marks: readonly Mark[],
  tags: Tags,
  start = 0,
  end = text.length,
): string {
  let shown = '';
  let at = start;
  for (const mark of marks) {
    shown += text.slice(at, mark.start) + tags.open + text.slice(mark.start, mark.end) + tags.close;
    at = mark.end;
  }
  return shown + text.slice(at, end);
}

/** The fragments that are worth most, in the order of the text. */
export function summarize(text: string, marks: readonly Mark[], summary: Summary, tags: Tags): string {
  const chosen = fragmentsOf(marks)
    .map((fragment) => ({ fragment, worth: worthOf(fragment) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, summary.fragments)
    .map(({ fragment }) => fragment)
    .sort((a, b) => a[0].start - b[0].start);
  const pieces = chosen.map((fragment, i) => {
    const [from, to] = [chosen[i - 1]?.at(-1)?.end ?? 0, chosen[i + 1]?.[0].start ?? text.length];
    const [start, end] = withContext(text, fragment, summary.words, from, to);
    return squeeze(highlight(text, fragment, tags, start, end)) + summary.separator;
  });
  return pieces.join('');
}

/** For a field that has no match: its start, up to a separator. As in Redis, a short text loses its last word too. */
export function headOf(text: string, { words, fragments }: Summary): string {
  let end = Math.min(text.length, BYTES_PER_WORD * (words * fragments + 1));
  while (end > 1 && !isSeparator(text.charCodeAt(end - 1))) end--;
  if (end === 1) while (isContinuation(text.charCodeAt(end))) end++;
  return squeeze(text.slice(0, end)).replace(/ $/, '');
}

function squeeze(text: string): string {
  return text.replace(SPACES, ' ');
}

function fragmentsOf(marks: readonly Mark[]): Fragment[] {
  const fragments: Mark[][] = [];
  for (const [i, mark] of marks.entries()) {
    if (i === 0 || mark.position - marks[i - 1].position > MAX_GAP_WORDS) fragments.push([]);
    fragments[fragments.length - 1].push(mark);
  }
  return fragments;
}

/** Each term counts once. */
function worthOf(fragment: Fragment): number {
  return [...new Map(fragment.map(({ term, worth }) => [term, worth])).values()].reduce((a, b) => a + b);
}

/** Widens a fragment by whole words, within `from` and `to`. */
function withContext(
  text: string,
  fragment: Fragment,
  words: number,
  from: number,
  to: number,
): [number, number] {
  const [first, last] = [fragment[0], fragment[fragment.length - 1]];
  const spare = words - (last.position - first.position + 1 - fragment.length);
  if (spare <= 0) return [first.start, last.end];
  const reach = Math.floor(spare / 2) * BYTES_PER_WORD;
  const parts = (at: number): boolean => isSeparator(text.charCodeAt(at));

  let start = Math.max(first.start - reach, from);
  while (start < first.start && !parts(start)) start++;
  while (start < first.start && parts(start)) start++;

  let end = Math.min(last.end + reach, to, text.length - 1);
  while (end > last.end && !parts(end)) end--;
  while (end > last.end && parts(end)) end--;
  return [start, Math.max(last.end, end + 1)];
}
