import {
  ABBREVIATION_LENGTH,
  DAYS_PER_WEEK,
  daysIntoWeek,
  LAYOUTS,
  MONTHS,
  SECONDS_PER_HOUR,
  SECONDS_PER_MINUTE,
  secondsOf,
  startOfDay,
  WEEKDAYS,
} from './calendar';

const MAX_FORMAT_BYTES = 1024;
const PIECE = /%[-_0^#]*\d*[EO]?(.?)|./gs;
const SPACE = /[ \t-\r]*/y;
const DIGITS = /\d+/y;
const ZONE_NAME = /[^ \t-\r]*/y;
const ZONE_OFFSET = /Z|[+-]\d\d(?::?[0-5]\d)?/y;
/** Two-digit years from here on are in the 1900s. */
const FIRST_OLD_YEAR = 69;

/** What has been read, under the letter of its conversion. */
type Fields = Partial<Record<string, number>>;

type Range = readonly [least: number, most: number, letter?: string];

const RANGES: Readonly<Record<string, Range | undefined>> = {
  C: [0, 99],
  d: [1, 31],
  e: [1, 31, 'd'],
  G: [0, 9999],
  g: [0, 99],
  H: [0, 23],
  I: [1, 12],
  j: [1, 366],
  k: [0, 23, 'H'],
  l: [1, 12, 'I'],
  M: [0, 59],
  m: [1, 12],
  S: [0, 61],
  U: [0, 53],
  u: [1, 7, 'w'],
  V: [0, 53],
  W: [0, 53],
  w: [0, 6],
  Y: [0, 9999],
  y: [0, 99],
};

class TimeReader {
  readonly fields: Fields = {};

  private at = 0;

  constructor(private readonly text: string) {}

  /** Whether the text goes on as the format says. */
  read(format: string): boolean {
    for (const [piece, letter] of format.matchAll(PIECE))
      if (!(letter === undefined ? this.literal(piece) : this.conversion(letter))) return false;
    return true;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private literal(character: string): boolean {
    if (/[ \t-\r]/.test(character)) return this.take(SPACE) !== undefined;
    return this.text[this.at++] === character;
  }

  private conversion(letter: string): boolean {
    const [layout, range] = [LAYOUTS[letter], RANGES[letter]];
    if (layout) return this.read(layout);
    if (range) return this.number(letter, range);
    switch (letter) {
      case 'a':
      case 'A':
        return this.name('w', WEEKDAYS, 0);
      case 'b':
      case 'B':
      case 'h':
        return this.name('m', MONTHS, 1);
      case 'p':
        return this.name('p', ['AM', 'PM'], 0);
      case 'n':
      case 't':
        return this.literal(' ');
      case 's':
        this.fields.s = Number(this.take(DIGITS));
        return Number.isSafeInteger(this.fields.s);
      // As in Redis, a zone is read and has no effect.
      case 'z':
      case 'Z':
        this.take(SPACE);
        return this.take(letter === 'z' ? ZONE_OFFSET : ZONE_NAME) !== undefined;
      default:
        return letter === '%' && this.literal('%');
    }
  }

  /** Takes no digit that could only lead out of the range. */
  private number(letter: string, [least, most, field = letter]: Range): boolean {
    this.take(SPACE);
    const start = this.at;
    const end = start + String(most).length;
    let value = 0;
    while (this.at < end && value * 10 <= most && /\d/.test(this.text.charAt(this.at)))
      value = value * 10 + Number(this.text[this.at++]);
    this.fields[field] = value;
    return this.at > start && value >= least && value <= most;
  }

  private name(field: string, names: readonly string[], first: number): boolean {
    const comesNext = (word: string): boolean =>
      this.text.slice(this.at, this.at + word.length).toLowerCase() === word.toLowerCase();
    const index = names.findIndex((name) => comesNext(name.slice(0, ABBREVIATION_LENGTH)));
    if (index < 0) return false;
    this.at += comesNext(names[index]) ? names[index].length : ABBREVIATION_LENGTH;
    this.fields[field] = first + index;
    return true;
  }
}

function yearOf({ Y: year, y: short, C: century }: Fields): number {
  if (century !== undefined) return century * 100 + (short ?? 0);
  return year ?? (short === undefined ? 1900 : short + (short < FIRST_OLD_YEAR ? 2000 : 1900));
}

/** With no day, it is the one before the month's first, as C has it. */
function dayOf(fields: Fields): Date {
  const { m: month, d: day, j: ordinal, w: weekday } = fields;
  const year = yearOf(fields);
  const week = fields.U ?? fields.W;
  if (day === undefined && ordinal !== undefined) return startOfDay(year, 0, ordinal);
  if (day !== undefined || week === undefined || weekday === undefined)
    return startOfDay(year, (month ?? 1) - 1, day ?? 0);
  const firstDay = fields.U === undefined ? 1 : 0;
  const firstWeekStart = 1 + daysIntoWeek(firstDay, startOfDay(year, 0, 1).getUTCDay());
  return startOfDay(year, 0, firstWeekStart + (week - 1) * DAYS_PER_WEEK + daysIntoWeek(weekday, firstDay));
}

/** The Unix time with which the text starts, if it does. */
export function strptime(text: string, format: string): number | undefined {
  const reader = new TimeReader(text);
  if (format.length > MAX_FORMAT_BYTES || !reader.read(format)) return undefined;
  const { s: seconds, H = 0, I, p: isAfternoon = 0, M = 0, S = 0 } = reader.fields;
  const hour = I === undefined ? H : (I % 12) + 12 * isAfternoon;
  return seconds ?? secondsOf(dayOf(reader.fields)) + hour * SECONDS_PER_HOUR + M * SECONDS_PER_MINUTE + S;
}
