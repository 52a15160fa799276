// A compaction holds only while each of its ends names the other. So nothing has to be done when one of them is
// deleted, expires, is evicted or is overwritten: what the other still says counts for nothing, and is dropped when
// its links are next written. Reads change nothing, so a replica has the same links as its primary.

import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import type { Ties } from '../../../store/entries/value-type';
import { atomically } from '../edits';
import { asSeries, Series } from '../series';
import { NO_LINKS, type Rule, type StoredLinks, type StoredRule } from './links';

/** Finds a key for the server itself: whoever made a rule was allowed both of its keys. */
export type Opener = (key: Slice) => Entry | undefined;

export const forReading =
  (db: Database): Opener =>
  (key) =>
    db.peek(key);

export const forWriting =
  (db: Database): Opener =>
  (key) =>
    db.writeInternally(key);

/** Of a rule of the series at `source`, if the rule holds. */
export function destinationOf(open: Opener, source: Slice, rule: Rule): Series | undefined {
  const destination = asSeries(open(rule.destination));
  return destination?.links.source?.equals(source) ? destination : undefined;
}

/** The series that feeds this one, which is known to it as `name`, and its rule for that. */
export function feederOf(
  open: Opener,
  { links, entry }: Series,
  name: Slice = entry.key,
): { source: Series; rule: StoredRule } | undefined {
  const source = links.source && asSeries(open(links.source));
  const rule = source?.links.rules.find(({ destination }) => destination.equals(name));
  return source && rule && { source, rule };
}

/** Those that hold. */
export function liveLinks(db: Database, series: Series): StoredLinks {
  const open = forReading(db);
  const { source, rules } = series.links;
  return {
    source: feederOf(open, series) && source,
    rules: rules.filter((rule) => destinationOf(open, series.entry.key, rule)),
  };
}

function partners(entry: Entry, open: Opener): Entry[] {
  const series = new Series(entry);
  const destinations = series.links.rules.map((rule) => destinationOf(open, entry.key, rule));
  return [feederOf(open, series)?.source, ...destinations].flatMap((partner) => partner?.entry ?? []);
}

function renamed(entry: Entry, from: Slice, openAny: Opener): void {
  const series = new Series(entry);
  if (!series.hasLinks) return;
  const { key } = entry;
  // It may have taken the place of its own partner.
  const open: Opener = (name) => (name.equals(key) ? undefined : openAny(name));
  atomically((edits) => {
    const feeder = feederOf(open, series, from);
    if (feeder) {
      const { source, rules } = feeder.source.links;
      const kept = rules.filter(({ destination }) => !destination.equals(key));
      edits.push(
        feeder.source.prepareLinks({
          source,
          rules: kept.map((it) => (it.destination.equals(from) ? it.redirectedTo(key) : it)),
        }),
      );
    }
    const rules: Rule[] = [];
    for (const rule of series.links.rules) {
      const destination = destinationOf(open, from, rule);
      if (!destination) continue;
      rules.push(rule);
      edits.push(destination.prepareLinks({ ...destination.links, source: key }));
    }
    edits.push(series.prepareLinks({ source: feeder && series.links.source, rules }));
  });
}

export const SERIES_TIES: Ties = {
  partners,
  renamed,
  cut: (entry) => new Series(entry).prepareLinks(NO_LINKS).commit(),
};
