import { type Block, writeText } from './block';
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
  // One byte is left free for the point, so that only the digits before it have to move.
  return punctuate(block, start, writeShortDigits(block, start + 1, magnitude));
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
