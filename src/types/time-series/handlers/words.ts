import type { Slice } from '../../../base/bytes/slice';
import { type ReplyError, wrongArity } from '../../../base/errors';
import { type Int64, parseInt64 } from '../../../base/numbers/int64';
import type { Args } from '../../../resp/args';
import type { Time } from '../time';
import { wordAmong } from '../vocabulary';

export const ABSENT = -1;

/** No keyword, policy or aggregator is longer. */
const MAX_WORD_BYTES = 16;

/** Undefined for anything but a whole number that is not negative. */
export function parseTime(word: Slice): Time | undefined {
  const time = parseInt64(word);
  return time !== undefined && time >= 0 ? time : undefined;
}

/**
 * The options of a request. As Redis does, it finds each by its keyword wherever that is, even among labels, where some
 * clients put options, and passes over words that it does not know. Readers throw the error if the word is missing too.
 */
export class Words {
  /** Keywords are looked for from `start` up to, not including, `end`. */
  constructor(
    readonly args: Args,
    readonly start: number,
    readonly end: number = args.count,
  ) {}

  get arityError(): ReplyError {
    return wrongArity(this.args.text(0).toLowerCase());
  }

  find(keyword: string, from: number = this.start): number {
    for (let index = from; index < this.end; index++) if (this.args.is(index, keyword)) return index;
    return ABSENT;
  }

  has(keyword: string): boolean {
    return this.find(keyword) !== ABSENT;
  }

  /** What `read` makes of the words from the index after the keyword, if that is there. */
  option<Value>(keyword: string, read: (index: number) => Value): Value | undefined {
    const index = this.find(keyword);
    return index === ABSENT ? undefined : read(index + 1);
  }

  bytes(index: number, error?: ReplyError): Slice {
    if (index >= this.args.count) throw error ?? this.arityError;
    return this.args.bytes(index);
  }

  integer(index: number, error: ReplyError): Int64 {
    this.bytes(index, error);
    return this.args.int64(index, error);
  }

  double(index: number, error: ReplyError): number {
    this.bytes(index, error);
    return this.args.double(index, error);
  }

  /** `choices` are in lower case. */
  choice<Word extends string>(
    index: number,
    choices: readonly Word[],
    missing?: ReplyError,
  ): Word | undefined {
    const word = this.bytes(index, missing);
    return word.length > MAX_WORD_BYTES ? undefined : wordAmong(choices, word.toString());
  }
}
