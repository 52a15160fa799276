import type { Slice } from '../../../base/bytes/slice';
import type { ReplyError } from '../../../base/errors';
import { narrow, parseInt64 } from '../../../base/numbers/int64';
import type { Args } from '../../../resp/args';
import type { Scan } from '../chunks/cursor';
import { type Aggregation, Fillers, type Range } from '../query/range';
import { Grid, type Time } from '../time';
import { AGGREGATORS, type Aggregator, wordAmong } from '../vocabulary';
import { refusal } from './common';
import { ABSENT, parseTime, Words } from './words';

const MAX_AGGREGATORS = 16;
const MAX_LIST_BYTES = 256;

const BAD_FROM = refusal('wrong fromTimestamp');
const BAD_TO = refusal('wrong toTimestamp');
const MISSING_COUNT = refusal('COUNT argument is missing');
const BAD_COUNT = refusal("Couldn't parse COUNT");
const SMALL_COUNT = refusal('Invalid COUNT value');
const BAD_AGGREGATION = refusal("Couldn't parse AGGREGATION");
const UNKNOWN_AGGREGATOR = refusal('Unknown aggregation type');
const EMPTY_AGGREGATOR = refusal('Empty aggregation type in list');
const MANY_AGGREGATORS = refusal('Too many aggregation types');
const WRONG_LIST_COUNT = refusal('the number of AGGREGATION arguments must be equal to numkeys');
const SMALL_DURATION = refusal('bucketDuration must be greater than zero');
const STRAY_EMPTY = refusal('EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag');
const STRAY_BUCKET_TIME = refusal(
  'BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag',
);
const UNKNOWN_BUCKET_TIME = refusal('unknown BUCKETTIMESTAMP parameter');
const UNKNOWN_ALIGN = refusal('unknown ALIGN parameter');
const LONE_ALIGN = refusal('ALIGN parameter can only be used with AGGREGATION');
const NO_START = refusal('start alignment can only be used with explicit start timestamp');
const NO_END = refusal('end alignment can only be used with explicit end timestamp');
const MISSING_VALUES = refusal('FILTER_BY_VALUE one or more arguments are missing');
const BAD_MIN = refusal("Couldn't parse MIN");
const BAD_MAX = refusal("Couldn't parse MAX");
const MISSING_TIMES = refusal('FILTER_BY_TS one or more arguments are missing');

const PLACES = { start: 'start', '-': 'start', end: 'end', '+': 'end', mid: 'mid', '~': 'mid' } as const;
const PLACE_WORDS = Object.keys(PLACES) as (keyof typeof PLACES)[];

function readPlace(words: Words, index: number): 'start' | 'mid' | 'end' | undefined {
  const word = words.choice(index, PLACE_WORDS);
  return word && PLACES[word];
}

export function requireTime(word: Slice, error: ReplyError): Time {
  const time = parseTime(word);
  if (time === undefined) throw error;
  return time;
}

export function readBounds(args: Args, index: number): [from: Time, to: Time] {
  const from = args.is(index, '-') ? 0 : requireTime(args.bytes(index), BAD_FROM);
  return [from, args.is(index + 1, '+') ? Infinity : requireTime(args.bytes(index + 1), BAD_TO)];
}

/** `count` is an aggregator too, so COUNT is not looked for among those. */
function readLimit(words: Words, listCount: number): number {
  const aggregationAt = words.find('AGGREGATION');
  let at = words.find('COUNT');
  if (aggregationAt !== ABSENT && at > aggregationAt) at = words.find('COUNT', aggregationAt + 1 + listCount);
  if (at === ABSENT) return Infinity;
  words.bytes(at + 1, MISSING_COUNT);
  const limit = words.integer(at + 1, BAD_COUNT);
  if (limit < 1) throw SMALL_COUNT;
  return Number(limit);
}

function parseAggregators(list: Slice): Aggregator[] {
  if (list.length === 0 || list.length > MAX_LIST_BYTES) throw UNKNOWN_AGGREGATOR;
  return list
    .toString()
    .split(',')
    .map((name, position) => {
      if (name === '') throw EMPTY_AGGREGATOR;
      if (position === MAX_AGGREGATORS) throw MANY_AGGREGATORS;
      const aggregator = wordAmong(AGGREGATORS, name);
      if (!aggregator) throw UNKNOWN_AGGREGATOR;
      return aggregator;
    });
}

/** What follows AGGREGATION: some lists of aggregators, and the duration. */
export function readBuckets(
  words: Words,
  index: number,
  listCount: number,
): { lists: Aggregator[][]; duration: Time } {
  const { args } = words;
  const durationAt = index + listCount;
  const lists = args.range(index, Math.min(durationAt, args.count));
  if (listCount > 1) {
    const hasMore = durationAt < args.count && words.choice(durationAt, AGGREGATORS);
    if (hasMore || lists.length < listCount || lists.some((list) => parseInt64(list) !== undefined))
      throw WRONG_LIST_COUNT;
  }
  const duration = words.integer(durationAt, BAD_AGGREGATION);
  const parsed = lists.map(parseAggregators);
  if (duration <= 0) throw SMALL_DURATION;
  return { lists: parsed, duration };
}

function readOffset(words: Words, index: number, duration: Time): Time {
  const place = readPlace(words, index);
  if (!place) throw UNKNOWN_BUCKET_TIME;
  return place === 'start' ? 0 : place === 'end' ? duration : narrow(BigInt(duration) / 2n);
}

function readAlignment(words: Words, index: number, boundsAt: number): Time {
  const { args } = words;
  const place = readPlace(words, index);
  const time =
    place === 'start' || place === 'end' ? undefined : requireTime(args.bytes(index), UNKNOWN_ALIGN);
  if (!words.has('AGGREGATION')) throw LONE_ALIGN;
  return (
    time ??
    (place === 'start'
      ? requireTime(args.bytes(boundsAt), NO_START)
      : requireTime(args.bytes(boundsAt + 1), NO_END))
  );
}

/** One for each list of aggregators, and none without AGGREGATION. */
function readAggregations(words: Words, boundsAt: number, keyCount: number | undefined): Aggregation[] {
  const readAlign = (): Time => words.option('ALIGN', (index) => readAlignment(words, index, boundsAt)) ?? 0;
  const at = words.find('AGGREGATION');
  if (at === ABSENT) {
    readAlign();
    return [];
  }
  const { lists, duration } = readBuckets(words, at + 1, keyCount ?? 1);
  const end = at + lists.length + 2;
  const emptyAt = words.find('EMPTY');
  if (![ABSENT, end, end + 2].includes(emptyAt)) throw STRAY_EMPTY;
  if (![ABSENT, end, end + 1].includes(words.find('BUCKETTIMESTAMP'))) throw STRAY_BUCKET_TIME;
  const offset = words.option('BUCKETTIMESTAMP', (index) => readOffset(words, index, duration)) ?? 0;
  const grid = new Grid(duration, readAlign());
  return lists.map((aggregators) => {
    const fillsEdges = keyCount !== undefined || aggregators.length > 1 || aggregators[0] === 'twa';
    return { aggregators, grid, offset, reportsEmpty: emptyAt !== ABSENT, fillsEdges };
  });
}

function readValueBounds(words: Words, index: number): [min: number, max: number] {
  words.bytes(index + 1, MISSING_VALUES);
  return [words.double(index, BAD_MIN), words.double(index + 1, BAD_MAX)];
}

function readTimes({ args }: Words, from: number): Time[] {
  const times: Time[] = [];
  for (let index = from; index < args.count; index++) {
    const time = parseTime(args.bytes(index));
    if (time === undefined) break;
    times.push(time);
  }
  if (times.length === 0) throw MISSING_TIMES;
  return times;
}

function readFilters(words: Words): Scan['accepts'] {
  const values = words.option('FILTER_BY_VALUE', (index) => readValueBounds(words, index));
  const times = words.option('FILTER_BY_TS', (index) => new Set(readTimes(words, index)));
  if (!values && !times) return undefined;
  return (time, value) =>
    (!values || (value >= values[0] && value <= values[1])) && (!times || times.has(time));
}

interface Syntax {
  /** Where the two timestamps are. The options follow, up to `end`. */
  readonly boundsAt: number;
  readonly end?: number;
  readonly descends: boolean;
  /** For a command that has a list of aggregators for each of its keys. */
  readonly keyCount?: number;
}

/** One for each key, or one for all. */
export function readRanges(args: Args, { boundsAt, end, descends, keyCount }: Syntax): Range[] {
  const [from, to] = readBounds(args, boundsAt);
  const words = new Words(args, boundsAt + 2, end);
  const limit = readLimit(words, keyCount ?? 1);
  const aggregations = readAggregations(words, boundsAt, keyCount);
  const accepts = readFilters(words);
  const includesLatest = words.has('LATEST');
  const fillers = new Fillers();
  return Array.from({ length: keyCount ?? 1 }, (_, index) => ({
    from,
    to,
    descends,
    accepts,
    includesLatest,
    limit,
    aggregation: aggregations[index],
    fillers,
  }));
}
