// The calendar in UTC, with the names and layouts of C's own locale.

export const MS_PER_SECOND = 1000;
export const SECONDS_PER_MINUTE = 60;
export const SECONDS_PER_HOUR = 3600;
export const SECONDS_PER_DAY = 86400;
export const DAYS_PER_WEEK = 7;

export const WEEKDAYS: readonly string[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(
  ' ',
);
export const MONTHS: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
export const ABBREVIATION_LENGTH = 3;

/** Conversions that stand for several others. */
export const LAYOUTS: Readonly<Record<string, string | undefined>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

/** Undefined beyond the calendar's range, which is some 270,000 years each way. */
export function dateAt(seconds: number): Date | undefined {
  const date = new Date(Math.trunc(seconds) * MS_PER_SECOND);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

/** Months count from 0, and a day outside its month runs into the next or the last. */
export function startOfDay(year: number, month: number, day: number): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date;
}

export function secondsOf(date: Date): number {
  return date.getTime() / MS_PER_SECOND;
}

/** From 0. */
export function dayOfYear(date: Date): number {
  return Math.floor((secondsOf(date) - secondsOf(startOfDay(date.getUTCFullYear(), 0, 1))) / SECONDS_PER_DAY);
}

/** How many days ago the week began, if weeks begin on `firstDay` (0 is Sunday). */
export function daysIntoWeek(weekday: number, firstDay: number): number {
  return (weekday + DAYS_PER_WEEK - firstDay) % DAYS_PER_WEEK;
}
