import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';

/** What a property holds or an expression gives. Strings are byte strings; a missing property is `undefined`. */
export type Value = PlainValue | JsonValue;

export type PlainValue = null | number | string | readonly Value[] | ValueMap;

/** Names and values, in order. */
export class ValueMap {
  constructor(readonly entries: readonly (readonly [name: string, value: Value])[]) {}
}

/** A value that replies show otherwise than computations see it: above all, what a JSON path found and its first match. */
export class JsonValue {
  constructor(
    readonly first: PlainValue,
    /** As a reply has it. */
    readonly text: string,
    /** As a reply has it under FORMAT EXPAND. */
    readonly expand: () => PlainValue,
  ) {}
}

const SHOWN_DIGITS = 12;
const MIN_PLAIN_EXPONENT = -4;
const MIN_PLAIN = 1e-4;
const INT64_RANGE = 2 ** 63;
/** Enough to tell a tie, which C rounds to even and JavaScript up, from a number that is near one. */
const EXACT_DIGITS = 40;
const TIE_AFTER_EVEN = /^(-?\d\.\d{10}[02468])50*(e.*)$/;
const HEXADECIMAL = /^[+-]?0x/i;
const NOT_A_NUMBER = /^[+-]?nan$/i;

export function plain(value: Value): PlainValue {
  return value instanceof JsonValue ? value.first : value;
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isInt64(value: number): boolean {
  return Number.isInteger(value) && value >= -INT64_RANGE && value < INT64_RANGE;
}

/** Undefined for what is neither a number nor the text of one. */
export function toNumber(value: Value | undefined): number | undefined {
  if (typeof value === 'number') return value;
  if (value instanceof JsonValue) return toNumber(value.first);
  if (typeof value !== 'string' || HEXADECIMAL.test(value)) return undefined;
  const number = parseDoubleText(value);
  return Number.isNaN(number) && !NOT_A_NUMBER.test(value) ? undefined : number;
}

/** A whole number in full, and any other as C's "%.12g". */
export function formatNumber(value: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  if (isInt64(value)) return String(BigInt(value));
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  const shortest = String(value);
  if (shortest.length <= SHOWN_DIGITS && Math.abs(value) >= MIN_PLAIN && Math.abs(value) < INT64_RANGE)
    return shortest;
  const rounded = roundToShown(value);
  const [digits, power] = rounded.toExponential(SHOWN_DIGITS - 1).split('e');
  if (Number(power) >= MIN_PLAIN_EXPONENT && Number(power) < SHOWN_DIGITS) return String(rounded);
  return `${Number(digits)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

function roundToShown(value: number): number {
  const mayTie = value.toExponential(SHOWN_DIGITS).includes('5e');
  const tie = mayTie && TIE_AFTER_EVEN.exec(value.toExponential(EXACT_DIGITS));
  return Number(tie ? tie[1] + tie[2] : value.toPrecision(SHOWN_DIGITS));
}

/** What has no text of its own gives an empty one. */
export function toText(value: PlainValue): string {
  if (typeof value === 'number') return formatNumber(value);
  return typeof value === 'string' ? value : '';
}

export function isTrue(value: PlainValue): boolean {
  if (typeof value === 'number') return value !== 0;
  return (typeof value === 'string' || isList(value)) && value.length > 0;
}

function order<Key extends number | string>(left: Key, right: Key): number {
  return left < right ? -1 : Number(left > right);
}

/** What comparing a number with something that is none gives. It gets that other value, and the number. */
type Mismatch = (other: PlainValue, number: number) => number;

function compareWith(left: PlainValue, right: PlainValue, mismatch: Mismatch): number {
  if (left === null || right === null) return Number(right === null) - Number(left === null);
  if (typeof left === 'number') {
    const number = toNumber(right);
    return number === undefined ? mismatch(right, left) : order(left, number);
  }
  if (typeof right === 'number') return -compareWith(right, left, mismatch);
  if (!isList(left) || !isList(right)) return order(toText(left), toText(right));
  if (left.length === 0 || right.length === 0) return left.length - right.length;
  return compareWith(plain(left[0]), plain(right[0]), mismatch);
}

const byText: Mismatch = (other, number) => order(formatNumber(number), toText(other));
const unequal: Mismatch = () => 1;
const refuse: Mismatch = (other) => {
  throw new ReplyError(`Error converting string '${typeof other === 'string' ? other : '(null)'}' to number`);
};

/** For sorting. Null comes first, a string that meets a number is read as one, and a list stands for its head. */
export function compareValues(left: Value, right: Value): number {
  return compareWith(plain(left), plain(right), byText);
}

/** For `<` and its like, which refuse to compare a number with what is none. */
export function compareStrictly(left: PlainValue, right: PlainValue): number {
  return compareWith(left, right, refuse);
}

export function areEqual(left: PlainValue, right: PlainValue): boolean {
  return compareWith(left, right, unequal) === 0;
}
