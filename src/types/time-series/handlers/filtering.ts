// Reads of the series whose labels match a filter.

import { Filter } from '../labels/filter';
import { refusal, type SeriesHandler } from './common';
import { readLabelChoice } from './label-choice';
import { lastSampleOf } from './reading';
import { openEntries, openEntry, writeLabels, writeSample } from './replies';
import { Search } from './search';
import { ABSENT, Words } from './words';

const UNKNOWN_SUBTYPE = refusal('unknown subtype, must be one of LABELS|VALUES');
const NOT_FILTER = refusal('unknown argument, expected FILTER');
const NO_EXPRESSIONS = refusal('FILTER given with no filter expressions');

export const queryindex: SeriesHandler = (client, args, context) => {
  const search = new Search('ts.queryindex', client, args, context);
  const all = search.readable(search.all(new Filter(args.range(1))));
  client.reply.set(all.length);
  for (const { entry } of all) client.reply.bulk(entry.key);
};

export const querylabels: SeriesHandler = (client, args, context) => {
  if (!args.is(1, 'LABELS') && !args.is(1, 'VALUES')) throw UNKNOWN_SUBTYPE;
  const wanted = args.is(1, 'VALUES') ? new Words(args, 2).bytes(2).toString() : undefined;
  const filterAt = wanted === undefined ? 2 : 3;
  if (filterAt < args.count && !args.is(filterAt, 'FILTER')) throw NOT_FILTER;
  if (filterAt === args.count - 1) throw NO_EXPRESSIONS;
  const filter = filterAt < args.count ? new Filter(args.range(filterAt + 1)) : undefined;
  const texts = new Set<string>();
  const search = new Search('ts.querylabels', client, args, context);
  for (const { labels } of search.readable(search.all(filter))) {
    for (const [name, value] of labels)
      if (wanted === undefined || name === wanted) texts.add(wanted === undefined ? name : value);
  }
  client.reply.set(texts.size);
  for (const text of [...texts].sort()) client.reply.text(text);
};

export const mget: SeriesHandler = (client, args, context) => {
  const { db, reply } = client;
  const filterAt = new Words(args, 1).find('FILTER');
  const words = new Words(args, 1, filterAt);
  if (filterAt === ABSENT) throw words.arityError;
  const choice = readLabelChoice(words);
  const includesLatest = words.has('LATEST');
  const all = new Search('ts.mget', client, args, context).open(new Filter(args.range(filterAt + 1)));
  openEntries(reply, all.length);
  for (const series of all) {
    openEntry(reply, series.entry.key, 2);
    writeLabels(reply, choice?.(series.labels) ?? []);
    writeSample(reply, lastSampleOf(db, series, includesLatest));
  }
};
