import {
  ABBREVIATION_LENGTH,
  DAYS_PER_WEEK,
  dayOfYear,
  daysIntoWeek,
  LAYOUTS,
  MONTHS,
  secondsOf,
  startOfDay,
  WEEKDAYS,
} from './calendar';

/** Redis's buffer holds no more. */
const MAX_TEXT_BYTES = 1023;
const CONVERSION = /%([-_0^#]*)(\d*)[EO]?(.?)/gs;

const hourOnDial = (date: Date): number => date.getUTCHours() % 12 || 12;
const weekOfYear = (date: Date, firstDay: number): number =>
  Math.floor((dayOfYear(date) + DAYS_PER_WEEK - daysIntoWeek(date.getUTCDay(), firstDay)) / DAYS_PER_WEEK);
/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (date: Date): Date =>
  startOfDay(
    date.getUTCFullYear(),
    date.getUTCMonth(),
    date.getUTCDate() + 3 - daysIntoWeek(date.getUTCDay(), 1),
  );
const yearOfCentury = (date: Date): number => ((date.getUTCFullYear() % 100) + 100) % 100;

type NumberField = readonly [read: (date: Date) => number, width: number, padding?: string];

const NUMBERS: Readonly<Record<string, NumberField | undefined>> = {
  C: [(date) => Math.floor(date.getUTCFullYear() / 100), 2],
  d: [(date) => date.getUTCDate(), 2],
  e: [(date) => date.getUTCDate(), 2, ' '],
  G: [(date) => thursdayOf(date).getUTCFullYear(), 1],
  g: [(date) => yearOfCentury(thursdayOf(date)), 2],
  H: [(date) => date.getUTCHours(), 2],
  I: [hourOnDial, 2],
  j: [(date) => dayOfYear(date) + 1, 3],
  k: [(date) => date.getUTCHours(), 2, ' '],
  l: [hourOnDial, 2, ' '],
  M: [(date) => date.getUTCMinutes(), 2],
  m: [(date) => date.getUTCMonth() + 1, 2],
  S: [(date) => date.getUTCSeconds(), 2],
  s: [secondsOf, 1, ' '],
  U: [(date) => weekOfYear(date, 0), 2],
  u: [(date) => date.getUTCDay() || DAYS_PER_WEEK, 1],
  V: [(date) => Math.floor(dayOfYear(thursdayOf(date)) / DAYS_PER_WEEK) + 1, 2],
  W: [(date) => weekOfYear(date, 1), 2],
  w: [(date) => date.getUTCDay(), 1],
  Y: [(date) => date.getUTCFullYear(), 1],
  y: [yearOfCentury, 2],
};

const shortMonth = (date: Date): string => MONTHS[date.getUTCMonth()].slice(0, ABBREVIATION_LENGTH);

const WORDS: Readonly<Record<string, ((date: Date) => string) | undefined>> = {
  A: (date) => WEEKDAYS[date.getUTCDay()],
  a: (date) => WEEKDAYS[date.getUTCDay()].slice(0, ABBREVIATION_LENGTH),
  B: (date) => MONTHS[date.getUTCMonth()],
  b: shortMonth,
  h: shortMonth,
  n: () => '\n',
  P: (date) => (date.getUTCHours() < 12 ? 'am' : 'pm'),
  p: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  t: () => '\t',
  Z: () => 'GMT',
  z: () => '+0000',
  '%': () => '%',
};

function convertNumber(date: Date, [read, usual, padding = '0']: NumberField, flags: string, width: number) {
  const flag = flags.replace(/[#^]/g, '').at(-1);
  const digits = String(read(date));
  if (flag === '-') return digits.padStart(width);
  return digits.padStart(Math.max(usual, width), flag === '_' ? ' ' : (flag ?? padding));
}

function convert(date: Date, letter: string, flags: string, width: number): string | undefined {
  const field = NUMBERS[letter];
  if (field) return convertNumber(date, field, flags, width);
  const layout = LAYOUTS[letter];
  const word = layout ? strftime(date, layout) : WORDS[letter]?.(date);
  const padded = word?.padStart(width, flags.endsWith('0') ? '0' : ' ');
  if (flags.includes('#') && /[pZ]/.test(letter)) return padded?.toLowerCase();
  return /[#^]/.test(flags) && letter !== 'P' ? padded?.toUpperCase() : padded;
}

/** With GNU's flags and widths. Undefined if the text would be empty or too long. */
export function strftime(date: Date, format: string): string | undefined {
  if (format.length > MAX_TEXT_BYTES) return undefined;
  const text = format.replace(
    CONVERSION,
    (whole, flags, width, letter) =>
      convert(date, letter, flags, Math.min(Number(width), MAX_TEXT_BYTES + 1)) ?? whole,
  );
  return text !== '' && text.length <= MAX_TEXT_BYTES ? text : undefined;
}
