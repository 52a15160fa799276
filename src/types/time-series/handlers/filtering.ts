// Reads of the series whose labels match a filter.

import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Context } from '../context';
import { Filter } from '../labels/filter';
import { type Label, valueOfLabel } from '../labels/labels';
import { findSeries } from '../labels/lookup';
import { Reduction } from '../query/merge';
import type { Range } from '../query/range';
import { rowsOf } from '../query/rows';
import type { Series } from '../series';
import { AGGREGATORS, type Aggregator } from '../vocabulary';
import { refusal, type SeriesHandler } from './common';
import { type LabelChoice, readLabelChoice } from './label-choice';
import { readRanges } from './range-options';
import { lastSampleOf } from './reading';
import { openEntries, openEntry, writeLabels, writeRows, writeSample } from './replies';
import { ABSENT, Words } from './words';

const REDUCERS = AGGREGATORS.filter((name) => !['first', 'last', 'twa'].includes(name));
const GROUPING_WORDS = 4;

const NO_PERMISSION = new ReplyError(
  "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the specified filter",
);
const NO_FILTER = refusal('missing FILTER argument');
const EMPTY_FILTER = refusal('missing labels for filter argument');
const EARLY_GROUPING = refusal('GROUPBY should always come after filter');
const BAD_REDUCER = refusal('Invalid reducer type');
const GROUPED_LISTS = refusal('GROUPBY is not allowed when multiple aggregators are specified');
const GROUPED_EXCLUSION = refusal('EXCLUDEEMPTY is not allowed with GROUPBY');
const UNKNOWN_SUBTYPE = refusal('unknown subtype, must be one of LABELS|VALUES');
const NOT_FILTER = refusal('unknown argument, expected FILTER');
const NO_EXPRESSIONS = refusal('FILTER given with no filter expressions');

interface Grouping {
  readonly label: string;
  readonly reducer: Aggregator;
}

/** A request for the series that match a filter. */
class Search {
  constructor(
    private readonly name: string,
    private readonly client: Client,
    private readonly args: Args,
    private readonly context: Context,
  ) {}

  all(filter: Filter | undefined): Series[] {
    this.context.cluster.forbidPartial(this.name.toUpperCase());
    return findSeries(this.client.db, filter);
  }

  readable(all: Series[]): Series[] {
    const { acl, registry } = this.context;
    const mayRead = acl.keyFilter(this.client, registry.named(this.name) as Command, this.args);
    return mayRead ? all.filter(({ entry }) => mayRead(entry.key)) : all;
  }

  /** For a command that reads their samples. */
  open(filter: Filter): Series[] {
    const all = this.all(filter);
    if (this.readable(all).length < all.length) throw NO_PERMISSION;
    for (const { entry } of all) this.client.db.keyspace.access.touch(entry);
    return all;
  }
}

export const queryindex: SeriesHandler = (client, args, context) => {
  const all = new Search('ts.queryindex', client, args, context).all(new Filter(args.range(1)));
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

/** RESP3 has these between a series' labels and its rows. */
function writeNote(reply: ReplyWriter, name: string, texts: readonly string[]): void {
  reply.map(1);
  reply.text(name);
  reply.texts(texts);
}

function writeEach(
  { db, reply }: Client,
  all: readonly Series[],
  range: Range,
  choice: LabelChoice,
  excludesEmpty: boolean,
): void {
  const hasNotes = reply.protocol === 3;
  const opened = reply.open();
  let count = 0;
  for (const series of all) {
    const start = reply.length;
    openEntry(reply, series.entry.key, hasNotes ? 3 : 2);
    writeLabels(reply, choice?.(series.labels) ?? []);
    if (hasNotes) writeNote(reply, 'aggregators', range.aggregation?.aggregators ?? []);
    if (writeRows(reply, rowsOf(db, series, range), range.limit) > 0 || !excludesEmpty) count++;
    else reply.truncate(start);
  }
  reply.close(opened, hasNotes ? 'map' : 'array', count);
}

/** By the label's value, in order. Series without the label are left out. */
function groupBy(all: readonly Series[], label: string): [string, Series[]][] {
  const groups = new Map<string, Series[]>();
  for (const series of all) {
    const value = valueOfLabel(series.labels, label);
    if (value !== undefined && !groups.get(value)?.push(series)) groups.set(value, [series]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

function writeGroups(
  { db, reply }: Client,
  all: readonly Series[],
  range: Range,
  choice: LabelChoice,
  { label, reducer }: Grouping,
): void {
  const hasNotes = reply.protocol === 3;
  const groups = groupBy(all, label);
  // A group is reduced in the order of time, whichever way it is read.
  const aggregation = range.aggregation && {
    ...range.aggregation,
    picksInReplyOrder: range.aggregation.picksInReplyOrder && !range.descends,
  };
  openEntries(reply, groups.length);
  for (const [value, members] of groups) {
    const keys = members.map(({ entry }) => entry.key.toString());
    const own: Label[] = [[label, value]];
    const described: Label[] = [...own, ['__reducer__', reducer], ['__source__', keys.join(',')]];
    openEntry(reply, Slice.of(`${label}=${value}`), hasNotes ? 4 : 2);
    writeLabels(reply, choice?.(described, hasNotes ? own : described) ?? []);
    if (hasNotes) {
      writeNote(reply, 'reducers', [reducer]);
      writeNote(reply, 'sources', keys);
    }
    const sources = members.map((series) => rowsOf(db, series, { ...range, aggregation }));
    writeRows(reply, new Reduction(sources, range.descends, reducer), range.limit);
  }
}

function readGrouping(words: Words, at: number, range: Range): Grouping {
  const { args } = words;
  if (args.range(3).some((word, index) => word.is('EXCLUDEEMPTY') && index + 3 !== at + 1))
    throw GROUPED_EXCLUSION;
  if (args.count !== at + GROUPING_WORDS || !args.is(at + 2, 'REDUCE')) throw words.arityError;
  const reducer = words.choice(at + 3, REDUCERS);
  if (!reducer) throw BAD_REDUCER;
  if ((range.aggregation?.aggregators.length ?? 0) > 1) throw GROUPED_LISTS;
  return { label: args.text(at + 1), reducer };
}

function filteredRanges(descends: boolean): SeriesHandler {
  return (client, args, context) => {
    const words = new Words(args, 3);
    const filterAt = words.find('FILTER');
    const [range] = readRanges(args, {
      boundsAt: 1,
      end: filterAt === ABSENT ? undefined : filterAt,
      descends,
    });
    if (filterAt === ABSENT) throw NO_FILTER;
    const choice = readLabelChoice(new Words(args, 3, filterAt));
    const groupAt = words.find('GROUPBY');
    if (groupAt !== ABSENT && groupAt < filterAt) throw EARLY_GROUPING;
    const expressions = args
      .range(filterAt + 1, groupAt === ABSENT ? args.count : groupAt)
      .filter((word) => !word.is('EXCLUDEEMPTY'));
    if (expressions.length === 0) throw EMPTY_FILTER;
    const filter = new Filter(expressions);
    const grouping = groupAt === ABSENT ? undefined : readGrouping(words, groupAt, range);
    const all = new Search(descends ? 'ts.mrevrange' : 'ts.mrange', client, args, context).open(filter);
    if (grouping) writeGroups(client, all, range, choice, grouping);
    else writeEach(client, all, range, choice, words.has('EXCLUDEEMPTY'));
  };
}

export const mrange = filteredRanges(false);
export const mrevrange = filteredRanges(true);
