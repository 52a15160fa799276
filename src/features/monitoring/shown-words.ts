import type { Slice } from '../../base/bytes/slice';
import type { Args } from '../../resp/args';

const REDACTED = '(redacted)';
const MAX_WORDS = 32;
const MAX_WORD_BYTES = 128;

/** A request's words without its secrets. */
export function shownWords(args: Args, secrets: readonly number[]): string[] {
  return show(args, secrets, args.count, String);
}

/** The same, cut down to a bounded size. */
export function abridgedWords(args: Args, secrets: readonly number[]): string[] {
  if (args.count <= MAX_WORDS) return show(args, secrets, args.count, abridge);
  const kept = MAX_WORDS - 1;
  return [...show(args, secrets, kept, abridge), `... (${args.count - kept} more arguments)`];
}

function show(
  args: Args,
  secrets: readonly number[],
  count: number,
  format: (word: Slice) => string,
): string[] {
  const hidden = new Set(secrets);
  return args.range(0, count).map((word, index) => (hidden.has(index) ? REDACTED : format(word)));
}

function abridge(word: Slice): string {
  if (word.length <= MAX_WORD_BYTES) return word.toString();
  return `${word.part(0, MAX_WORD_BYTES)}... (${word.length - MAX_WORD_BYTES} more bytes)`;
}
