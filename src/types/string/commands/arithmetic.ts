// The two kinds of number that INCREX counts in.

import { Slice } from '../../../base/bytes/slice';
import { NOT_A_FLOAT, NOT_AN_INTEGER, ReplyError } from '../../../base/errors';
import { addInt64, INT64_MAX, INT64_MIN, type Int64, narrow, parseInt64 } from '../../../base/numbers/int64';
import {
  addDecimals,
  type Decimal,
  isLess,
  LARGEST,
  negated,
  parseLongDouble,
  ZERO,
} from '../../../base/numbers/long-double';
import { addFloats } from '../../../engine/shared/arithmetic';
import type { ReplyWriter } from '../../../resp/writer';
import type { Storage } from '../../../store/entries/storage';
import type { KeyEvent } from '../../../store/events';
import { StringEvent } from '../events';

export interface Arithmetic<N> {
  readonly event: KeyEvent;
  readonly zero: N;
  readonly one: N;
  readonly min: N;
  readonly max: N;
  readIncrement(text: Slice): N;
  readBound(text: Slice, option: string): N;
  readValue(text: Slice): N;
  isBelow(a: N, b: N): boolean;
  /** Undefined beyond `min` and `max`. */
  add(a: N, b: N): N | undefined;
  /** An error beyond them. */
  difference(a: N, b: N): N;
  /** Good for as long as that of `storage.digits`. */
  text(storage: Storage, value: N): Slice;
  reply(reply: ReplyWriter, storage: Storage, value: N): void;
}

function fail(message: string): never {
  throw new ReplyError(`ERR ${message}`);
}

function readInteger(text: Slice, subject: string): Int64 {
  return parseInt64(text) ?? fail(`${subject} is not an integer or out of range`);
}

export const INTEGERS: Arithmetic<Int64> = {
  event: StringEvent.Incrby,
  zero: 0,
  one: 1,
  min: INT64_MIN,
  max: INT64_MAX,
  readIncrement: (text) => readInteger(text, 'Increment'),
  readBound: readInteger,
  readValue(text) {
    const value = parseInt64(text);
    if (value === undefined) throw NOT_AN_INTEGER;
    return value;
  },
  isBelow: (a, b) => a < b,
  add: addInt64,
  difference(a, b) {
    if (a === b) return 0;
    const exact = BigInt(a) - BigInt(b);
    return exact < INT64_MIN || exact > INT64_MAX ? fail('applied increment would overflow') : narrow(exact);
  },
  text: (storage, value) => storage.digits(value),
  reply: (reply, _, value) => reply.integer(value),
};

export const FLOATS: Arithmetic<Decimal> = {
  event: StringEvent.Incrbyfloat,
  zero: ZERO,
  one: { digits: 1, exponent: 0 },
  min: negated(LARGEST),
  max: LARGEST,
  readIncrement(text) {
    const value = parseLongDouble(text) ?? fail('Increment is not a valid float');
    return value === 'infinite' ? fail('BYFLOAT increment cannot be Infinity') : value;
  },
  readBound(text, option) {
    const value = parseLongDouble(text) ?? fail(`${option} is not a valid float`);
    if (value !== 'infinite') return value;
    return text.toString().startsWith('-') ? FLOATS.min : LARGEST;
  },
  readValue(text) {
    const value = parseLongDouble(text);
    if (!value) throw NOT_A_FLOAT;
    return value === 'infinite' ? fail('value cannot be Infinity') : value;
  },
  isBelow: isLess,
  add: addDecimals,
  difference: (a, b) => addDecimals(a, negated(b)) ?? fail('applied increment would be Infinity'),
  text: (storage, value) => addFloats(storage, value, ZERO),
  reply(reply, storage, value) {
    const text = FLOATS.text(storage, value);
    if (reply.protocol === 2) return reply.bulk(text);
    // A double would lose the last digits.
    const { block, start, length } = Slice.of(`,${text}\r\n`);
    reply.raw(block, start, length);
  },
};
