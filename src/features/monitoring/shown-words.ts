import type { Slice } from '../../base/bytes/slice';
import type { Command } from '../../engine/command';
import type { Args } from '../../resp/args';

const REDACTED = '(redacted)';
const MAX_WORDS = 32;
const MAX_WORD_BYTES = 128;

/** A request's words without its secrets. */
export function shownWords(command: Command, args: Args): string[] {
  return show(command, args, args.count, String);
}

/** The same, cut down to a bounded size. */
export function abridgedWords(command: Command, args: Args): string[] {
  if (args.count <= MAX_WORDS) return show(command, args, args.count, abridge);
  const kept = MAX_WORDS - 1;
  return [...show(command, args, kept, abridge), `... (${args.count - kept} more arguments)`];
}

function show(command: Command, args: Args, count: number, format: (word: Slice) => string): string[] {
  const secrets = new Set(command.declaration.redact?.(args));
  return args.range(0, count).map((word, index) => (secrets.has(index) ? REDACTED : format(word)));
}

function abridge(word: Slice): string {
  if (word.length <= MAX_WORD_BYTES) return word.toString();
  return `${word.part(0, MAX_WORD_BYTES)}... (${word.length - MAX_WORD_BYTES} more bytes)`;
}
