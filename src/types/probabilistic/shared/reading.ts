// What the commands share in finding values, reading options and replying.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Entry } from '../../../store/entries/entry';
import type { Value, ValueType } from '../../../store/entries/value-type';

/** The errors that both kinds of filter have. */
export const NOT_FOUND: ReplyError = new ReplyError('ERR not found');
export const ITEM_EXISTS: ReplyError = new ReplyError('ERR item exists');
export const NO_MEMORY_FOR_FILTER: ReplyError = new ReplyError('ERR Insufficient memory to create filter');
export const BAD_CAPACITY: ReplyError = new ReplyError('Bad capacity');
export const UNKNOWN_ARGUMENT: ReplyError = new ReplyError('Unknown argument received');

export function required<View>(value: View | undefined, error: ReplyError): View {
  if (value === undefined) throw error;
  return value;
}

/** For the commands that take a key of another type for a missing one. */
export function openIfOfType<View extends Value>(
  entry: Entry | undefined,
  type: ValueType<View>,
): View | undefined {
  return entry?.typeCode === type.code ? type.open(entry) : undefined;
}

/** The index of a word's first use. RedisBloom looks for its options so, and passes over words that it does not know. */
export function findOption(args: Args, word: string, from: number): number | undefined {
  for (let index = from; index < args.count; index++) if (args.is(index, word)) return index;
  return undefined;
}

/** In lower case. The INSERT commands tell their options apart by these few letters. */
export function initialsOf(word: Slice): string {
  return word.part(0, Math.min(word.length, 3)).toString().toLowerCase();
}

/** An array with a reply for each word after the key. */
export function answerEach(reply: ReplyWriter, args: Args, answer: (item: Slice) => void): void {
  reply.array(args.count - 2);
  for (let index = 2; index < args.count; index++) answer(args.bytes(index));
}

export type Facts = Readonly<Record<string, Int64 | null>>;

/** A map of the facts, and of `more` pairs that the caller adds. */
export function replyWithFacts(reply: ReplyWriter, facts: Facts, more = 0): void {
  reply.map(Object.keys(facts).length + more);
  for (const [name, value] of Object.entries(facts)) {
    reply.simple(name);
    replyWithFact(reply, value);
  }
}

export function replyWithFact(reply: ReplyWriter, value: Int64 | null): void {
  if (value === null) reply.nil();
  else reply.integer(value);
}
