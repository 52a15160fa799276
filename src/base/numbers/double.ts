import { Block } from '../bytes/block';
import type { Slice } from '../bytes/slice';
import { DOUBLE_ROOM_BYTES, writeDouble } from './double-text';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITE = /^([+-]?)inf(?:inity)?$/i;
/** Redis's parser for scores skips a plus after the minus of an infinity, which C's does not. */
const MINUS_PLUS_INFINITE = /^-\+inf(?:inity)?$/i;
const NONZERO_MANTISSA = /^[^e]*[1-9]/i;

/** Whole numbers below 2^53 and powers of ten up to this are exact doubles, so one division rounds correctly. */
const MAX_EXACT_POWER = 22;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** Reads a score or another argument that is a double. NaN stands for anything else. */
export function parseDouble(text: Slice): number {
  const value = parsePlainDecimal(text);
  return Number.isNaN(value) ? parseScoreText(text.toString()) : value;
}

/** The quick way, for a few digits with perhaps a minus and a point. NaN for everything else. */
export function parsePlainDecimal(text: Slice): number {
  const { length } = text;
  if (length === 0 || length > MAX_EXACT_POWER) return NaN;
  const negative = text.byteAt(0) === MINUS;
  let digits = 0;
  let value = 0;
  let scale = 0;
  for (let i = negative ? 1 : 0; i < length; i++) {
    const byte = text.byteAt(i);
    if (byte >= ZERO && byte <= ZERO + 9) {
      value = value * 10 + (byte - ZERO);
      scale *= 10;
      digits++;
    } else if (byte === POINT && scale === 0) scale = 1;
    else return NaN;
  }
  if (digits === 0 || value > Number.MAX_SAFE_INTEGER) return NaN;
  const magnitude = scale > 1 ? value / scale : value;
  return negative ? -magnitude : magnitude;
}

export function parseScoreText(text: string): number {
  return MINUS_PLUS_INFINITE.test(text) ? -Infinity : parseDoubleText(text);
}

/** Reads what C's strtod reads, whole. NaN stands for anything else, and for overflow and underflow. */
export function parseDoubleText(text: string): number {
  if (DECIMAL.test(text)) {
    const value = Number(text);
    return !Number.isFinite(value) || (value === 0 && NONZERO_MANTISSA.test(text)) ? NaN : value;
  }
  const infinite = INFINITE.exec(text);
  if (infinite) return infinite[1] === '-' ? -Infinity : Infinity;
  const hex = HEXADECIMAL.exec(text);
  if (!hex) return NaN;
  const [, sign, whole, fraction = '', exponent = '0'] = hex;
  const value = Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  if (!Number.isFinite(value)) return NaN;
  return sign === '-' ? -value : value;
}

/** Text that reads back as the same double, with Redis's digits and notation. */
export function formatDouble(value: number): string {
  if (Number.isSafeInteger(value) && value !== 0) return String(value);
  const block = new Block(Buffer.allocUnsafe(DOUBLE_ROOM_BYTES));
  return block.bytes.toString('latin1', 0, writeDouble(block, 0, value));
}
