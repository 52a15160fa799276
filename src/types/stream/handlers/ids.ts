// The ways in which commands spell IDs.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { parseUint64, StreamId } from '../id';

const MAX_ID_CHARS = 127;

export enum Sign {
  Dollar = 0x24,
  OpenParenthesis = 0x28,
  Star = 0x2a,
  Plus = 0x2b,
  Dash = 0x2d,
  Equals = 0x3d,
  Greater = 0x3e,
  Tilde = 0x7e,
}

const INVALID_ID = new ReplyError('ERR Invalid stream ID specified as stream command argument');
const INVALID_START = new ReplyError('ERR invalid start ID for the interval');
const INVALID_END = new ReplyError('ERR invalid end ID for the interval');

/** Quicker than `Slice.is`, for a word of one character. */
export function isSign(word: Slice, sign: Sign): boolean {
  return word.length === 1 && word.byteAt(0) === sign;
}

/** "ms-sequence", or just "ms" for that millisecond's first ID, or with `isEnd` its last. */
export function parseId(text: Slice, isEnd = false): StreamId | undefined {
  const { length } = text;
  if (length > MAX_ID_CHARS) return undefined;
  const dash = dashIn(text);
  const ms = parseUint64(text, 0, dash);
  const sequence = dash === length ? 0 : parseUint64(text, dash + 1, length);
  if (ms === undefined || sequence === undefined) return undefined;
  const id = StreamId.of(ms, sequence);
  return isEnd && dash === length ? id.lastOfMs : id;
}

/** The index of the first dash, or else the length. */
export function dashIn(text: Slice): number {
  const { block, start, length } = text;
  let index = 0;
  while (index < length && block.getUint8(start + index) !== Sign.Dash) index++;
  return index;
}

export function readId(text: Slice, isEnd = false): StreamId {
  const id = parseId(text, isEnd);
  if (!id) throw INVALID_ID;
  return id;
}

/** All at once, so that a bad one is found before any is acted on. */
export function readIds(args: Args, from: number, to: number = args.count): StreamId[] {
  const ids = new Array<StreamId>(to - from);
  for (let i = from; i < to; i++) ids[i - from] = readId(args.bytes(i));
  return ids;
}

/** Also takes "-" and "+", for the lowest and highest IDs. */
export function readBound(text: Slice, isEnd = false): StreamId {
  if (isSign(text, Sign.Dash)) return StreamId.MIN;
  return isSign(text, Sign.Plus) ? StreamId.MAX : readId(text, isEnd);
}

function isExclusive(text: Slice): boolean {
  return text.length > 1 && text.byteAt(0) === Sign.OpenParenthesis;
}

/** The lowest ID in a range. A leading "(" leaves out the ID itself. */
export function readStart(text: Slice): StreamId {
  const id = isExclusive(text) ? readId(text.part(1)).next : readBound(text);
  if (!id) throw INVALID_START;
  return id;
}

export function readEnd(text: Slice): StreamId {
  const id = isExclusive(text) ? readId(text.part(1), true).previous : readBound(text, true);
  if (!id) throw INVALID_END;
  return id;
}
