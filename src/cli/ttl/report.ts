import type { Span } from './calendar';
import { type Census, Group } from './census';
import type { Origin } from './source';
import type { Tally } from './tally';

export interface PrefixRow {
  /** A byte string. */
  readonly prefix: string;
  readonly group: Group;
}

export interface Report extends Origin {
  readonly total: Group;
  /** The largest first. */
  readonly prefixes: readonly PrefixRow[];
  /** All the rest. */
  readonly others: Group;
  readonly overdue: Tally;
  readonly due: readonly Span[];
  readonly peak: Span | null;
}

export function reportOn(
  { total, byPrefix, overflow, calendar }: Census,
  origin: Origin,
  top: number,
): Report {
  const sizeOf = ({ group }: PrefixRow): number => (origin.hasBytes ? group.all.bytes : group.all.keys);
  const rows = Array.from(byPrefix, ([prefix, group]) => ({ prefix, group })).sort(
    (a, b) => sizeOf(b) - sizeOf(a) || (a.prefix < b.prefix ? -1 : 1),
  );
  const others = rows.slice(top).reduce((sum, { group }) => sum.merge(group), new Group().merge(overflow));
  const { overdue, bars: due, peak } = calendar;
  return { ...origin, total, prefixes: rows.slice(0, top), others, overdue, due, peak };
}

/** In ASCII, so that no name can pass for a control sequence. */
export function toJson({
  source,
  time,
  hasBytes,
  skipped,
  total,
  prefixes,
  others,
  ...calendar
}: Report): string {
  const figures = ({ all, withoutTtl }: Group): object => ({ ...all, withoutTtl });
  const rows = prefixes.map(({ prefix, group }) => ({ ...spell(prefix), ...figures(group) }));
  const json = {
    source,
    time,
    ...figures(total),
    prefixes: rows,
    others: figures(others),
    ...calendar,
    skipped,
  };
  return JSON.stringify(json, (name, value) => (name === 'bytes' && !hasBytes ? null : value), 2).replace(
    /[^\n -~]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function spell(prefix: string): { prefix: string; prefixHex?: string } {
  const bytes = Buffer.from(prefix, 'latin1');
  const text = bytes.toString();
  return Buffer.from(text).equals(bytes)
    ? { prefix: text }
    : { prefix: text, prefixHex: bytes.toString('hex') };
}
