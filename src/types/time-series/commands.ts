// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { lazyCommand } from '../../engine/modules/lazy';

const GROWS = Flag.Write | Flag.DenyOom;
/** For those that ACL calls fast, though COMMAND INFO does not. */
const FAST = ['timeseries', 'fast'];
const UNCACHED = ['dont_cache'];

const POLICY = '<BLOCK | FIRST | LAST | MIN | MAX | SUM>';
const ALTERABLE = `[RETENTION retention] [CHUNK_SIZE size] [DUPLICATE_POLICY ${POLICY}] [IGNORE max-time-diff max-value-diff]`;
const LABELS = '[LABELS label value [label value ...]]';
const CREATION = `[ENCODING <COMPRESSED | UNCOMPRESSED>] ${ALTERABLE} ${LABELS}`;
const RANGE =
  'from to [LATEST] [FILTER_BY_TS timestamp [timestamp ...]] [FILTER_BY_VALUE min max] [COUNT count] [ALIGN align]';
const BUCKETS = 'bucket-duration [BUCKETTIMESTAMP bucket-time] [EMPTY]';
const ONE_RANGE = `${RANGE} [AGGREGATION aggregators ${BUCKETS}]`;
const KEYED_RANGES = `numkeys key [key ...] ${RANGE} [AGGREGATION aggregators [aggregators ...] ${BUCKETS}]`;
const SHOWN_LABELS = '[WITHLABELS | SELECTED_LABELS label [label ...]]';
const FILTER = 'FILTER expression [expression ...]';
const FILTERED_RANGES = `${ONE_RANGE} ${SHOWN_LABELS} [EXCLUDEEMPTY] ${FILTER} [GROUPBY label REDUCE reducer]`;

export const create = lazyCommand({
  syntax: `TS.CREATE key ${CREATION}`,
  summary: 'Creates an empty time series.',
  flags: GROWS,
  keys: 'RW insert',
  categories: FAST,
});

export const alter = lazyCommand({
  syntax: `TS.ALTER key ${ALTERABLE} ${LABELS}`,
  summary: 'Changes the options or the labels of a time series.',
  flags: GROWS,
});

export const add = lazyCommand({
  syntax: `TS.ADD key timestamp value [ON_DUPLICATE ${POLICY}] ${CREATION}`,
  summary: 'Adds a sample to a time series, which it creates if need be.',
  flags: GROWS | Flag.Quick,
  keys: 'RW insert',
});

export const madd = lazyCommand({
  syntax: 'TS.MADD key timestamp value [key timestamp value ...]',
  summary: 'Adds samples to time series that exist, and answers for each.',
  flags: GROWS | Flag.Quick,
  keys: 'RW insert',
});

export const incrby = lazyCommand({
  syntax: `TS.INCRBY key addend [TIMESTAMP timestamp] ${CREATION}`,
  summary: "Adds a sample that is a time series' last value plus a number.",
  flags: GROWS | Flag.Quick,
});

export const decrby = lazyCommand({
  syntax: `TS.DECRBY key subtrahend [TIMESTAMP timestamp] ${CREATION}`,
  summary: "Adds a sample that is a time series' last value less a number.",
  flags: GROWS | Flag.Quick,
});

export const del = lazyCommand({
  syntax: 'TS.DEL key from to',
  summary: 'Removes the samples in a range of a time series.',
  flags: Flag.Write,
  keys: 'RW delete',
});

export const createrule = lazyCommand({
  syntax: 'TS.CREATERULE source destination AGGREGATION aggregator bucket-duration [alignment]',
  summary: 'Has one time series receive an aggregate of each bucket of another.',
  flags: Flag.Write | Flag.Fast,
  keys: ['RW access update', 'RW access update'],
  categories: ['timeseries', 'slow'],
});

export const deleterule = lazyCommand({
  syntax: 'TS.DELETERULE source destination',
  summary: 'Ends a compaction, and keeps both of its time series.',
  flags: Flag.Write,
  categories: FAST,
});

export const get = lazyCommand({
  syntax: 'TS.GET key [LATEST]',
  summary: 'Returns the last sample of a time series.',
  flags: Flag.ReadOnly | Flag.Quick,
  categories: FAST,
});

export const info = lazyCommand({
  syntax: 'TS.INFO key [DEBUG]',
  summary: 'Describes a time series.',
  flags: Flag.ReadOnly,
  categories: FAST,
  tips: UNCACHED,
});

export const range = lazyCommand({
  syntax: `TS.RANGE key ${ONE_RANGE}`,
  summary: 'Returns the samples in a range of a time series, or aggregates of them.',
  flags: Flag.ReadOnly,
});

export const revrange = lazyCommand({
  syntax: `TS.REVRANGE key ${ONE_RANGE}`,
  summary: 'Returns the samples in a range of a time series, or aggregates of them, the newest first.',
  flags: Flag.ReadOnly,
});

export const nrange = lazyCommand({
  syntax: `TS.NRANGE ${KEYED_RANGES}`,
  summary: 'Returns a range of several time series, with one row for each timestamp.',
  flags: Flag.ReadOnly,
});

export const nrevrange = lazyCommand({
  syntax: `TS.NREVRANGE ${KEYED_RANGES}`,
  summary: 'Returns a range of several time series, with one row for each timestamp, the newest first.',
  flags: Flag.ReadOnly,
});

export const read = lazyCommand({
  syntax: 'TS.READ key timestamp [BLOCK milliseconds min-count] [MAX_COUNT max-count]',
  summary: 'Returns the samples of a time series from a timestamp on, and can wait for them.',
  flags: Flag.ReadOnly | Flag.Blocking,
  tips: UNCACHED,
});

export const mget = lazyCommand({
  syntax: `TS.MGET [LATEST] ${SHOWN_LABELS} ${FILTER}`,
  summary: 'Returns the last sample of each time series whose labels match.',
  flags: Flag.ReadOnly,
  tips: UNCACHED,
});

export const mrange = lazyCommand({
  syntax: `TS.MRANGE ${FILTERED_RANGES}`,
  summary: 'Returns a range of each time series whose labels match, or of groups of them.',
  flags: Flag.ReadOnly,
  arity: -4,
  tips: UNCACHED,
});

export const mrevrange = lazyCommand({
  syntax: `TS.MREVRANGE ${FILTERED_RANGES}`,
  summary: 'Returns a range of each time series whose labels match, or of groups of them, the newest first.',
  flags: Flag.ReadOnly,
  arity: -4,
  tips: UNCACHED,
});

export const queryindex = lazyCommand({
  syntax: 'TS.QUERYINDEX expression [expression ...]',
  summary: 'Returns the keys of the time series whose labels match.',
  flags: Flag.ReadOnly,
  tips: UNCACHED,
});

export const querylabels = lazyCommand({
  syntax: `TS.QUERYLABELS <LABELS | VALUES label> [${FILTER}]`,
  summary: 'Returns the labels that time series have, or the values of one.',
  flags: Flag.ReadOnly,
  tips: UNCACHED,
});
