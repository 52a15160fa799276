// The timestamp and the value of a sample, as commands give them.

import type { Slice } from '../../../base/bytes/slice';
import { parsePlainDecimal } from '../../../base/numbers/double';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Time } from '../time';
import { refusal } from './common';

const BAD_VALUE = refusal('invalid value');
const BAD_TIME = refusal('invalid timestamp');
const NEGATIVE_TIME = refusal('invalid timestamp, must be a nonnegative integer');

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const NAN = /^[+-]?nan$/i;
/** Any double can be spelled out in full in fewer. */
const MAX_VALUE_BYTES = 2048;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** For a plain decimal: whether it has digits on both sides of its point, and no zero to spare in front. */
function isJsonDecimal(word: Slice): boolean {
  const start = word.byteAt(0) === MINUS ? 1 : 0;
  const first = word.byteAt(start);
  if (first === POINT || word.byteAt(word.length - 1) === POINT) return false;
  return first !== ZERO || word.length === start + 1 || word.byteAt(start + 1) === POINT;
}

/** A finite number as JSON spells it, or NaN. */
export function readValue(args: Args, index: number): number {
  const word = args.bytes(index);
  const plain = parsePlainDecimal(word);
  if (!Number.isNaN(plain) && isJsonDecimal(word)) return plain;
  if (word.length > MAX_VALUE_BYTES) throw BAD_VALUE;
  const text = word.toString();
  if (NAN.test(text)) return NaN;
  if (JSON_NUMBER.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw BAD_VALUE;
}

export function readTime({ db }: Client, args: Args, index: number): Time {
  if (args.is(index, '*')) return db.keyspace.now;
  if (index === args.count) throw BAD_TIME;
  const time = args.int64(index, BAD_TIME);
  if (time < 0) throw NEGATIVE_TIME;
  return time;
}
