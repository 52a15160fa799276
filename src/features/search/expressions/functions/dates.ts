import { type PlainValue, toNumber } from '../value';
import { type BuiltIn, type BuiltIns, stringArgument, unary } from './built-in';
import {
  dateAt,
  dayOfYear,
  SECONDS_PER_DAY,
  SECONDS_PER_HOUR,
  SECONDS_PER_MINUTE,
  secondsOf,
  startOfDay,
} from './calendar';
import { strftime } from './strftime';
import { strptime } from './strptime';

const ISO_FORMAT = '%Y-%m-%dT%H:%M:%SZ';

/** Gives null for what is no time since 1970. */
function ofDate(compute: (date: Date) => number): BuiltIn {
  return unary((value) => {
    const seconds = toNumber(value) ?? NaN;
    const date = seconds >= 0 && dateAt(seconds);
    return date ? compute(date) : null;
  });
}

function roundingDown(unitSeconds: number): BuiltIn {
  return ofDate((date) => secondsOf(date) - (secondsOf(date) % unitSeconds));
}

function timefmt(args: readonly PlainValue[]): string | null {
  const format = args.length > 1 ? stringArgument('time', args, 1) : ISO_FORMAT;
  const date = dateAt(toNumber(args[0]) ?? NaN);
  return (date && strftime(date, format)) ?? null;
}

function parsetime(args: readonly PlainValue[]): number | null {
  return strptime(stringArgument('parsetime', args, 0), stringArgument('parsetime', args, 1)) ?? null;
}

export const DATE_FUNCTIONS: BuiltIns = {
  timefmt: { arity: [1, 2], call: timefmt },
  parsetime: { arity: [2, 2], call: parsetime },
  minute: roundingDown(SECONDS_PER_MINUTE),
  hour: roundingDown(SECONDS_PER_HOUR),
  day: roundingDown(SECONDS_PER_DAY),
  month: ofDate((date) => secondsOf(startOfDay(date.getUTCFullYear(), date.getUTCMonth(), 1))),
  dayofweek: ofDate((date) => date.getUTCDay()),
  dayofmonth: ofDate((date) => date.getUTCDate()),
  dayofyear: ofDate(dayOfYear),
  monthofyear: ofDate((date) => date.getUTCMonth()),
  year: ofDate((date) => date.getUTCFullYear()),
};
