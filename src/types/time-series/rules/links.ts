// What ties a series to others, in one slot: the name of its source, then a record for each of its rules, which ends
// with the name of the destination. Both ends of a compaction name the other; see `partners.ts`.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { readSized, sizedBytes, skipSized, writeSized } from '../../../store/entries/sized-bytes';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import { SUMMARY_BYTES, Summary } from '../summary';
import { Grid, type Time } from '../time';
import { AGGREGATORS, type Aggregator } from '../vocabulary';

const RULE_COUNT_AT = 0;
const HAS_SOURCE_AT = 2;
const SOURCE_AT = 3;

const OPEN_THROUGH_AT = 0;
const DURATION_AT = 8;
const ALIGNMENT_AT = 16;
const AGGREGATOR_AT = 24;
const SUMMARY_AT = 25;
const DESTINATION_AT = SUMMARY_AT + SUMMARY_BYTES;

/** About what the links of a source with one rule take. */
export const ONE_RULE_BYTES: number = DESTINATION_AT;

/** `openThrough` of a rule that has seen no sample. */
export const UNSTARTED = -1;

export interface Rule {
  readonly destination: Slice;
  readonly aggregator: Aggregator;
  readonly grid: Grid;
  /** The last timestamp of the open bucket: the one that the destination has not been given yet. */
  readonly openThrough: Time;
  /** Of that bucket. */
  readonly summary: Summary;
}

export interface Links {
  readonly source: Slice | undefined;
  readonly rules: readonly Rule[];
}

/** Good until the links are replaced. */
export interface StoredLinks extends Links {
  readonly rules: readonly StoredRule[];
}

export const NO_LINKS: StoredLinks = { source: undefined, rules: [] };

export function summaryFor(aggregator: Aggregator): Summary {
  return new Summary(aggregator === 'twa');
}

export function unstartedRule(destination: Slice, aggregator: Aggregator, grid: Grid): Rule {
  return { destination, aggregator, grid, openThrough: UNSTARTED, summary: summaryFor(aggregator) };
}

export class StoredRule implements Rule {
  constructor(
    private readonly block: Block,
    private readonly at: number,
  ) {}

  get destination(): Slice {
    return readSized(this.block, this.at + DESTINATION_AT);
  }

  get aggregator(): Aggregator {
    return AGGREGATORS[this.block.getUint8(this.at + AGGREGATOR_AT)];
  }

  get grid(): Grid {
    return new Grid(
      readInt64(this.block, this.at + DURATION_AT),
      readInt64(this.block, this.at + ALIGNMENT_AT),
    );
  }

  get openThrough(): Time {
    return readInt64(this.block, this.at + OPEN_THROUGH_AT);
  }

  /** A copy. */
  get summary(): Summary {
    return summaryFor(this.aggregator).load(this.block, this.at + SUMMARY_AT);
  }

  /** For a sample of the open bucket, after all others. */
  include(time: Time, value: number): void {
    const { summary } = this;
    summary.add(time, value);
    summary.store(this.block, this.at + SUMMARY_AT);
  }

  open(through: Time, summary: Summary): void {
    putInt64(this.block, this.at + OPEN_THROUGH_AT, through);
    summary.store(this.block, this.at + SUMMARY_AT);
  }

  redirectedTo(destination: Slice): Rule {
    const { aggregator, grid, openThrough, summary } = this;
    return { destination, aggregator, grid, openThrough, summary };
  }
}

/** NULL for none. */
export function storeLinks(memory: Memory, { source, rules }: Links): Handle {
  if (!source && rules.length === 0) return NULL;
  const sourceName = source ?? Slice.empty();
  const ruleBytes = rules.reduce(
    (sum, { destination }) => sum + DESTINATION_AT + sizedBytes(destination.length),
    0,
  );
  const handle = memory.allocate(SOURCE_AT + sizedBytes(sourceName.length) + ruleBytes);
  const block = memory.block(handle);
  const start = offsetOf(handle);
  block.setUint16(start + RULE_COUNT_AT, rules.length, true);
  block.setUint8(start + HAS_SOURCE_AT, source ? 1 : 0);
  let at = writeSized(block, start + SOURCE_AT, sourceName);
  for (const { destination, aggregator, grid, openThrough, summary } of rules) {
    putInt64(block, at + DURATION_AT, grid.duration);
    putInt64(block, at + ALIGNMENT_AT, grid.alignment);
    block.setUint8(at + AGGREGATOR_AT, AGGREGATORS.indexOf(aggregator));
    new StoredRule(block, at).open(openThrough, summary);
    at = writeSized(block, at + DESTINATION_AT, destination);
  }
  return handle;
}

export function loadLinks(memory: Memory, handle: Handle): StoredLinks {
  const block = memory.block(handle);
  const start = offsetOf(handle);
  const rules: StoredRule[] = [];
  let at = skipSized(block, start + SOURCE_AT);
  for (let left = block.getUint16(start + RULE_COUNT_AT, true); left > 0; left--) {
    rules.push(new StoredRule(block, at));
    at = skipSized(block, at + DESTINATION_AT);
  }
  return {
    source: block.getUint8(start + HAS_SOURCE_AT) ? readSized(block, start + SOURCE_AT) : undefined,
    rules,
  };
}
