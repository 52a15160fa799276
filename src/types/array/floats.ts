// Redis keeps some elements as doubles: the decimal fractions that are spelled as it would print them, and that leave
// the two lowest bits free for a tag. It shows in snapshots, and in AROP, which takes the double's value and not the text's.

import { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { parsePlainDecimal } from '../../base/numbers/double';
import { DOUBLE_ROOM_BYTES, writeDouble } from '../../base/numbers/double-text';

const TAG_MASK = 3;
const POINT = 0x2e;
const FRACTION = /^-?\d+\.\d+$/;
const WHOLE = /^-?\d+$/;
/** `parsePlainDecimal` reads every shorter fraction. */
const MIN_LONG_FRACTION_CHARS = 17;
/** Holds nothing between calls. */
const SCRATCH = Block.allocate(DOUBLE_ROOM_BYTES);

function withoutTag(value: number): number {
  SCRATCH.setFloat64(0, value, true);
  SCRATCH.setUint8(0, SCRATCH.getUint8(0) & ~TAG_MASK);
  return SCRATCH.getFloat64(0, true);
}

function pointIn(text: Slice): number {
  let at = text.length - 1;
  while (at >= 0 && text.byteAt(at) !== POINT) at--;
  return at;
}

function parseFraction(text: Slice): number {
  if (text.length > DOUBLE_ROOM_BYTES || pointIn(text) < 0) return NaN;
  if (text.length < MIN_LONG_FRACTION_CHARS) return parsePlainDecimal(text);
  return FRACTION.test(text.toString()) ? Number(text.toString()) : NaN;
}

function digitsOf(value: number): Slice {
  return new Slice(SCRATCH, 0, writeDouble(SCRATCH, 0, value));
}

/** The double that Redis would keep for this element, if any. */
export function floatOf(element: Slice): number | undefined {
  const value = parseFraction(element);
  if (withoutTag(value) !== value) return undefined;
  const point = pointIn(element);
  const isWhole = element.part(point).is('.0');
  return digitsOf(value).equals(isWhole ? element.part(0, point) : element) ? value : undefined;
}

/** The element that a double in a snapshot stands for. */
export function elementOf(float: number): Slice {
  const text = digitsOf(withoutTag(float)).toString();
  return Slice.of(WHOLE.test(text) ? `${text}.0` : text);
}
