// The arguments of HOTKEYS START.

import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT32_MAX } from '../../../base/numbers/int64';
import type { Args } from '../../../resp/args';
import type { ClusterOffer } from '../../offers/cluster';

const METRICS = ['CPU', 'NET'] as const;
const FIRST_METRIC = 4;
const DEFAULT_KEYS = 10;
const MAX_KEYS = 64;
const MAX_SECONDS = 1_000_000;

export type Metric = (typeof METRICS)[number];

export interface Plan {
  readonly metrics: ReadonlySet<Metric>;
  keyCount: number;
  /** Infinity to go on until it is stopped. */
  durationMs: number;
  /** One command in this many counts toward its keys. */
  sampleRatio: number;
  /** Undefined for all. */
  slots: ReadonlySet<number> | undefined;
}

function refusal(reason: string): ReplyError {
  return new ReplyError(`ERR ${reason}`);
}

function readCount(args: Args, index: number, name: string, max: number): number {
  return args.integerBetween(index, 1, max, refusal(`${name} must be between 1 and ${max}`));
}

/** As in Redis, a word that is no metric is passed over if another is one. */
function readMetrics(args: Args, count: number): Set<Metric> {
  const metrics = new Set<Metric>();
  for (let i = FIRST_METRIC; i < FIRST_METRIC + count; i++) {
    if (i === args.count) throw refusal('METRICS count does not match number of metric types provided');
    const metric = METRICS.find((it) => args.is(i, it));
    if (metric && metrics.has(metric)) throw refusal(`METRICS ${metric} defined more than once!`);
    if (metric) metrics.add(metric);
  }
  if (metrics.size === 0) throw refusal('METRICS no valid metrics passed. Supported: CPU|NET');
  return metrics;
}

function readSlots(args: Args, countAt: number, cluster: ClusterOffer): Set<number> {
  const count = readCount(args, countAt, 'SLOTS count', cluster.slotCount);
  if (countAt + count >= args.count) throw refusal('not enough slot numbers provided');
  const badSlot = refusal('Invalid or out of range slot');
  const slots = new Set<number>();
  for (let i = countAt + 1; i <= countAt + count; i++) {
    const slot = args.integerBetween(i, 0, cluster.slotCount - 1, badSlot);
    if (!cluster.serves(slot)) throw refusal(`slot ${slot} not handled by this node`);
    if (slots.has(slot)) throw refusal('duplicate slot number');
    slots.add(slot);
  }
  return slots;
}

export function readPlan(args: Args, cluster: ClusterOffer): Plan {
  if (args.count < FIRST_METRIC || !args.is(2, 'METRICS')) throw refusal('METRICS parameter is required');
  const badCount = refusal(`METRICS count must be > 0 and <= ${METRICS.length}`);
  const metricCount = args.integerBetween(3, 1, METRICS.length, badCount);
  const metrics = readMetrics(args, metricCount);
  const plan: Plan = {
    metrics,
    keyCount: DEFAULT_KEYS,
    durationMs: Infinity,
    sampleRatio: 1,
    slots: undefined,
  };
  for (let i = FIRST_METRIC + metricCount; i < args.count; i += 2) {
    if (i + 1 === args.count) throw SYNTAX_ERROR;
    if (args.is(i, 'COUNT')) plan.keyCount = readCount(args, i + 1, 'COUNT', MAX_KEYS);
    else if (args.is(i, 'DURATION')) plan.durationMs = readCount(args, i + 1, 'DURATION', MAX_SECONDS) * 1000;
    else if (args.is(i, 'SAMPLE'))
      plan.sampleRatio = args.integerBetween(i + 1, 1, INT32_MAX, refusal('SAMPLE ratio must be positive'));
    else if (args.is(i, 'SLOTS')) {
      if (!cluster.isEnabled) throw refusal('SLOTS parameter cannot be used in non-cluster mode');
      if (plan.slots) throw refusal('SLOTS parameter already specified');
      plan.slots = readSlots(args, i + 1, cluster);
      i += plan.slots.size;
    } else throw SYNTAX_ERROR;
  }
  return plan;
}
