import type { Args } from '../../resp/args';

const REDACTED = '(redacted)';
/** An entry lies on the JavaScript heap, so no setting lets it show more than this. */
const MAX_SHOWN_BYTES = 1024 * 1024;
/** What a word takes there besides its bytes. */
const WORD_OVERHEAD_BYTES = 32;

export interface Extent {
  readonly words: number;
  readonly wordBytes: number;
}

export const USUAL_EXTENT: Extent = { words: 32, wordBytes: 128 };

/** A request's words without its secrets. */
export function shownWords(args: Args, secrets: readonly number[]): string[] {
  const hidden = new Set(secrets);
  return args.range(0).map((word, index) => (hidden.has(index) ? REDACTED : word.toString()));
}

/** The same, cut down to a bounded size. */
export function abridgedWords(args: Args, secrets: readonly number[], extent = USUAL_EXTENT): string[] {
  const hidden = new Set(secrets);
  const kept = args.count <= extent.words ? args.count : extent.words - 1;
  const shown: string[] = [];
  for (let room = MAX_SHOWN_BYTES; shown.length < kept && room > 0; ) {
    const word = args.bytes(shown.length);
    const length = Math.min(word.length, extent.wordBytes, room);
    const rest = length < word.length ? `... (${word.length - length} more bytes)` : '';
    shown.push(hidden.has(shown.length) ? REDACTED : word.part(0, length) + rest);
    room -= length + WORD_OVERHEAD_BYTES;
  }
  return shown.length < args.count ? [...shown, `... (${args.count - shown.length} more arguments)`] : shown;
}
