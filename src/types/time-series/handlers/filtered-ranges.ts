// TS.MRANGE and TS.MREVRANGE.

import { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import type { ReplyWriter } from '../../../resp/writer';
import { Filter } from '../labels/filter';
import { type Label, valueOfLabel } from '../labels/labels';
import { Reduction } from '../query/merge';
import type { Range } from '../query/range';
import { rowsOf } from '../query/rows';
import type { Series } from '../series';
import { AGGREGATORS, type Aggregator } from '../vocabulary';
import { refusal, type SeriesHandler } from './common';
import { type LabelChoice, readLabelChoice } from './label-choice';
import { readRanges } from './range-options';
import { openEntries, openEntry, writeLabels, writeRows } from './replies';
import { Search } from './search';
import { ABSENT, Words } from './words';

const REDUCERS = AGGREGATORS.filter((name) => !['first', 'last', 'twa'].includes(name));
const GROUPING_WORDS = 4;

const NO_FILTER = refusal('missing FILTER argument');
const EMPTY_FILTER = refusal('missing labels for filter argument');
const EARLY_GROUPING = refusal('GROUPBY should always come after filter');
const BAD_REDUCER = refusal('Invalid reducer type');
const GROUPED_LISTS = refusal('GROUPBY is not allowed when multiple aggregators are specified');
const GROUPED_EXCLUSION = refusal('EXCLUDEEMPTY is not allowed with GROUPBY');

interface Grouping {
  readonly label: string;
  readonly reducer: Aggregator;
}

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
    const sources = members.map((series) => rowsOf(db, series, range));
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
