import { type Block, writeText } from '../bytes/block';
import { type Digits, writeShortDigits } from './grisu';
import { writeInt64 } from './int64';

/** The room that `writeDouble` needs, which is more than it fills. */
export const DOUBLE_ROOM_BYTES = 32;

/** Redis prints whole numbers up to here digit by digit. */
const MAX_EXACT_INTEGER = 2 ** 62;
// Beyond these, it uses an exponent.
const MAX_TRAILING_ZEROS = 7;
const MAX_DECIMALS = 6;
const MAX_PLAIN_MAGNITUDE = 3;

/**
 * Prices and times in seconds need no search for their digits. With three decimals at most, and below this, a number is
 * too far from the ends of its double's interval for Grisu2 to miss it.
 */
const MAX_IN_THOUSANDTHS = 1e11;
const THOUSAND = 1000;

const FULL_DIGITS = 17;
/** Outside these, C's "%.17g" uses an exponent. */
const MIN_PLAIN_IN_FULL = 1e-4;
const MAX_PLAIN_IN_FULL = 1e17;
/** A finer fraction has more than 18 digits, and one this fine has no more than `EXACT_DIGITS`. */
const MAX_HALFWAY_DENOMINATOR = 2 ** 25;
const EXACT_DIGITS = 42;
const HALFWAY = /\.\d{16}50*e/;

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** Writes a double as Redis prints it, and returns the offset after it. */
export function writeDouble(block: Block, offset: number, value: number): number {
  if (Number.isNaN(value)) return writeWord(block, offset, 'nan');
  const isNegative = value < 0 || Object.is(value, -0);
  if (isNegative) block.setUint8(offset, MINUS);
  const start = isNegative ? offset + 1 : offset;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return writeWord(block, start, 'inf');
  if (Number.isInteger(magnitude) && magnitude <= MAX_EXACT_INTEGER)
    return writeInt64(block, start, magnitude);
  const thousandths = Math.round(magnitude * THOUSAND);
  if (magnitude < MAX_IN_THOUSANDTHS && thousandths / THOUSAND === magnitude)
    return trimFraction(block, writeFixed(block, start, thousandths, THOUSAND));
  // One byte is left free for the point, so that only the digits before it have to move.
  return punctuate(block, start, writeShortDigits(block, start + 1, magnitude));
}

/** The same with C's "%.17g". */
export function writeDoubleInFull(block: Block, offset: number, value: number): number {
  if (!Number.isFinite(value) || Number.isSafeInteger(value)) return writeDouble(block, offset, value);
  if (Math.abs(value) >= MIN_PLAIN_IN_FULL && Math.abs(value) < MAX_PLAIN_IN_FULL)
    return writeTrimmed(block, offset, value.toPrecision(FULL_DIGITS), value);
  const [mantissa, power] = value.toExponential(FULL_DIGITS - 1).split('e');
  return writeWord(
    block,
    writeTrimmed(block, offset, mantissa, value),
    `e${power[0]}${power.slice(1).padStart(2, '0')}`,
  );
}

/** Whether the number has exactly one digit more than is shown in full, and that a 5. */
function isHalfway(value: number): boolean {
  return Number.isInteger(value * MAX_HALFWAY_DENOMINATOR) && HALFWAY.test(value.toExponential(EXACT_DIGITS));
}

/** Writes JavaScript's digits of a value as C has them: a tie rounded to even, and no zeros ending a fraction. */
function writeTrimmed(block: Block, start: number, text: string, value: number): number {
  const end = writeWord(block, start, text);
  const last = block.getUint8(end - 1);
  if (last % 2 === 1 && isHalfway(value)) block.setUint8(end - 1, last - 1);
  return text.includes('.') ? trimFraction(block, end) : end;
}

/** Returns where a number with a point ends without its last zeros. */
function trimFraction(block: Block, fullEnd: number): number {
  let end = fullEnd;
  while (block.getUint8(end - 1) === ZERO) end--;
  return block.getUint8(end - 1) === POINT ? end - 1 : end;
}

/** Writes `scaled / scale`, both whole and not negative, with all the decimals of that power of ten. */
export function writeFixed(block: Block, offset: number, scaled: number, scale: number): number {
  const whole = Math.floor(scaled / scale);
  const point = writeInt64(block, offset, whole);
  // Adding the scale keeps the leading zeros, and the point takes the place of its 1.
  const end = writeInt64(block, point, scale + scaled - whole * scale);
  block.setUint8(point, POINT);
  return end;
}

/** Turns the digits that follow `start` into the number's text at `start`. */
function punctuate(block: Block, start: number, { count, exponent }: Digits): number {
  const wholeDigits = count + exponent;
  if (exponent >= 0 && exponent <= MAX_TRAILING_ZEROS) {
    pullBack(block, start, count);
    return writeZeros(block, start + count, exponent);
  }
  const isPlain =
    exponent < 0 && (-exponent <= MAX_DECIMALS || Math.abs(wholeDigits - 1) <= MAX_PLAIN_MAGNITUDE);
  if (isPlain && wholeDigits <= 0) return padFraction(block, start, count, -wholeDigits);

  const leading = isPlain ? wholeDigits : 1;
  pullBack(block, start, leading);
  block.setUint8(start + leading, POINT);
  const end = start + (count > leading ? count + 1 : count);
  return isPlain
    ? end
    : writeInt64(block, writeWord(block, end, wholeDigits > 0 ? 'e+' : 'e'), wholeDigits - 1);
}

function padFraction(block: Block, start: number, count: number, zeros: number): number {
  for (let i = count; i > 0; i--) block.setUint8(start + i + 1 + zeros, block.getUint8(start + i));
  return writeZeros(block, writeWord(block, start, '0.'), zeros) + count;
}

function pullBack(block: Block, start: number, count: number): void {
  for (let at = start; at < start + count; at++) block.setUint8(at, block.getUint8(at + 1));
}

function writeZeros(block: Block, start: number, count: number): number {
  for (let at = start; at < start + count; at++) block.setUint8(at, ZERO);
  return start + count;
}

function writeWord(block: Block, start: number, word: string): number {
  writeText(block, start, word);
  return start + word.length;
}
