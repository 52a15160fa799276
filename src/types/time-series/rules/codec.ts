// A rule in a snapshot. Of its open bucket, that has only what its aggregator needs.

import { ensure } from '../../../store/rdb/format';
import type { ModuleReader } from '../../../store/rdb/module-records';
import { type RecordOutput, readTime } from '../chunks/codec';
import { Since } from '../record';
import { SCALE, type Summary } from '../summary';
import { Grid } from '../time';
import { AGGREGATORS, type Aggregator } from '../vocabulary';
import { type Rule, summaryFor, UNSTARTED } from './links';

/** The open bucket's start, for a rule that has none. */
const NO_BUCKET = 2n ** 64n - 1n;

interface Layout {
  write(out: RecordOutput, rule: Rule, summary: Summary): void;
  /** The summary's `count` is 1 if the record says that the bucket has samples, and otherwise 0. */
  read(input: ModuleReader, summary: Summary): void;
}

const EXTREMES: Layout = {
  write(out, { aggregator }, { count, min, max }) {
    out.double(count > 0 && aggregator !== 'min' ? max : -Number.MAX_VALUE);
    out.double(count > 0 && aggregator !== 'max' ? min : Number.MAX_VALUE);
  },
  read(input, summary) {
    const [max, min] = [input.double(), input.double()];
    if (summary.count > 0) Object.assign(summary, { min, max });
    if (input.type.version < Since.Alignment) input.string();
  },
};

function single(field: 'sum' | 'count' | 'nanCount' | 'last'): Layout {
  return {
    write: (out, { aggregator }, summary) => out.double(summary.result(aggregator)),
    read(input, summary) {
      const { version } = input.type;
      summary[field] = input.double();
      if (version >= Since.DuplicatePolicy && version < Since.LastWhenEmpty) input.unsigned();
    },
  };
}

const FIRST: Layout = {
  write(out, _, { first, count }) {
    out.double(first);
    out.unsigned(count === 0 ? 1 : 0);
  },
  read(input, summary) {
    summary.first = input.double();
    if (input.type.version >= Since.DuplicatePolicy) summary.count = input.unsigned() ? 0 : 1;
  },
};

/** Where the sum has overflowed, the record has the average in its place. */
const AVERAGE: Layout = {
  write(out, _, summary) {
    const hasOverflowed = !Number.isFinite(summary.sum);
    out.double(hasOverflowed ? summary.result('avg') : summary.sum);
    out.double(summary.count);
    out.unsigned(hasOverflowed ? 1 : 0);
  },
  read(input, summary) {
    const total = input.double();
    summary.count = input.double();
    const hasOverflowed = input.type.version >= Since.Overflow && input.unsigned() !== 0;
    summary.sum = hasOverflowed ? Infinity : total;
    summary.scaledSum = total * SCALE * (hasOverflowed ? summary.count : 1);
  },
};

const SPREAD: Layout = {
  write(out, _, { sum, squares, count }) {
    out.double(sum);
    out.double(squares);
    out.unsigned(count);
  },
  read(input, summary) {
    summary.sum = input.double();
    summary.squares = input.double();
    summary.count = Number(input.unsigned());
  },
};

const TIME_WEIGHTED: Layout = {
  write(out, { grid, openThrough }, { area, count, hasLead, lastTime, last, since }) {
    const hasPoint = count > 0 || hasLead;
    const isStarted = openThrough !== UNSTARTED;
    out.double(area);
    out.unsigned(hasPoint ? lastTime : 0);
    out.double(hasPoint ? last : 0);
    out.unsigned(isStarted ? grid.bucketOf(openThrough) : 0);
    out.unsigned(isStarted ? grid.endOf(openThrough) : 0);
    out.unsigned(count > 0 ? since : 0);
    out.unsigned(count > 0 ? lastTime : 0);
    out.unsigned(hasLead ? 0 : 1);
    out.unsigned(count);
    // Whether the samples come in reverse.
    out.unsigned(0);
  },
  read(input, summary) {
    summary.area = input.double();
    summary.lastTime = readTime(input);
    summary.last = input.double();
    const bucket = readTime(input);
    input.unsigned();
    const since = readTime(input);
    input.unsigned();
    summary.hasLead = input.unsigned() === 0;
    summary.count = Number(input.unsigned());
    summary.since = summary.count > 0 ? since : bucket;
    input.unsigned();
  },
};

const LAYOUTS: Record<Aggregator, Layout> = {
  min: EXTREMES,
  max: EXTREMES,
  range: EXTREMES,
  sum: single('sum'),
  count: single('count'),
  countall: single('count'),
  countnan: single('nanCount'),
  last: single('last'),
  first: FIRST,
  avg: AVERAGE,
  'std.p': SPREAD,
  'std.s': SPREAD,
  'var.p': SPREAD,
  'var.s': SPREAD,
  twa: TIME_WEIGHTED,
};

export function writeRule(out: RecordOutput, rule: Rule): void {
  const { destination, aggregator, grid, openThrough, summary } = rule;
  out.string(destination);
  out.unsigned(grid.duration);
  out.unsigned(grid.alignment);
  out.unsigned(AGGREGATORS.indexOf(aggregator) + 1);
  out.unsigned(openThrough === UNSTARTED ? NO_BUCKET : grid.bucketOf(openThrough));
  out.unsigned(summary.feeds(aggregator) ? 1 : 0);
  LAYOUTS[aggregator].write(out, rule, summary);
}

export function readRule(input: ModuleReader): Rule {
  const { version } = input.type;
  const destination = input.string();
  const grid = new Grid(readTime(input), version >= Since.Alignment ? readTime(input) : 0);
  const aggregator = AGGREGATORS[Number(input.unsigned()) - 1];
  const bucket = input.signed();
  ensure(aggregator && grid.duration > 0 && bucket >= UNSTARTED, 'a compaction rule is damaged');
  const hasSamples = version >= Since.NaNs ? input.unsigned() !== 0 : bucket !== UNSTARTED;
  const summary = summaryFor(aggregator);
  summary.count = hasSamples ? 1 : 0;
  LAYOUTS[aggregator].read(input, summary);
  return {
    destination,
    aggregator,
    grid,
    openThrough: bucket === UNSTARTED ? UNSTARTED : grid.lastOf(bucket),
    summary,
  };
}
