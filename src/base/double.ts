import type { Slice } from './slice';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITE = /^([+-]?)inf(?:inity)?$/i;
const NONZERO_MANTISSA = /^[^e]*[1-9]/i;

/** Up to this many digits and their power of ten are exact doubles, so one division rounds correctly. */
const EXACT_DIGITS = 15;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** Reads what C's strtod reads, whole. NaN stands for anything else, and for overflow and underflow. */
export function parseDouble(text: Slice): number {
  const { length } = text;
  if (length === 0 || length > EXACT_DIGITS) return parseDoubleText(text.toString());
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
    else return parseDoubleText(text.toString());
  }
  if (digits === 0) return NaN;
  const magnitude = scale > 1 ? value / scale : value;
  return negative ? -magnitude : magnitude;
}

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

/** Redis prints whole numbers up to here digit by digit. */
const MAX_PLAIN_INTEGER = 2 ** 62;

/** The shortest text that reads back as the same double, with Redis's choice of notation. */
export function formatDouble(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-3 && magnitude < 1e4) return String(value);
  if (Number.isInteger(value) && magnitude <= MAX_PLAIN_INTEGER) return BigInt(value).toString();

  const scientific = value.toExponential();
  const [mantissa, exponentText] = scientific.split('e');
  const digits = mantissa.replace(/\D/g, '');
  const trailingZeros = Number(exponentText) - digits.length + 1;
  if (trailingZeros >= 0) {
    return trailingZeros <= 7 ? (value < 0 ? '-' : '') + digits + '0'.repeat(trailingZeros) : scientific;
  }
  return trailingZeros > -7 ? String(value) : scientific;
}
