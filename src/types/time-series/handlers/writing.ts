// Commands that add and remove samples.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { KeyEvent } from '../../../store/events';
import type { Context } from '../context';
import { SeriesEvent } from '../events';
import type { Series } from '../series';
import type { Time } from '../time';
import type { DuplicatePolicy } from '../vocabulary';
import { addSample, deleteSamples } from '../writing';
import { allOrNothing, bareRefusal, refusal, requireSeries, type SeriesHandler, writeSeries } from './common';
import { createSeries } from './creation';
import { readDefinition, readPolicy } from './options';
import { readBounds } from './range-options';
import { readTime, readValue } from './sample-words';
import { Words } from './words';

const OTHER_TYPE = refusal('the key is not a TSDB key');
const BAD_AMOUNT = refusal('invalid increase/decrease value');
const LAST_IS_NAN = refusal('cannot increment/decrement NaN value');
const BEFORE_LAST = bareRefusal('timestamp must be equal to or higher than the maximum existing timestamp');

function readOverride(words: Words): DuplicatePolicy | undefined {
  return words.option('ON_DUPLICATE', (index) => readPolicy(words, index));
}

function policyOf(series: Series, { config }: Context): DuplicatePolicy {
  return series.duplicatePolicy ?? config.get('ts-duplicate-policy');
}

/** Adds the sample, reports that and replies. Returns false if the sample is ignored. */
function put(
  { db, reply }: Client,
  series: Series,
  time: Time,
  value: number,
  policy: DuplicatePolicy,
  event: KeyEvent,
): boolean {
  const isAdded = addSample(db, series, time, value, policy);
  if (isAdded) db.changed(series.entry.key, event);
  reply.integer(isAdded ? time : series.chunks.last.lastTime);
  return isAdded;
}

export const add = allOrNothing((client, args, context) => {
  const { db, effects } = client;
  const key = args.key(1);
  const value = readValue(args, 3);
  const time = readTime(client, args, 2);
  const entry = db.writeAny(key);
  const series = entry
    ? requireSeries(entry, OTHER_TYPE)
    : createSeries(client, key, readDefinition(new Words(args, 4)), context, true);
  const given = entry && args.count > 4 ? readOverride(new Words(args, 4)) : undefined;
  const policy = given ?? policyOf(series, context);
  if (!put(client, series, time, value, policy, SeriesEvent.Add) || !effects.active) return;
  effects.rewrite(
    db,
    'TS.ADD',
    key,
    time,
    args.bytes(3),
    policy === series.duplicatePolicy ? [] : ['ON_DUPLICATE', policy],
  );
});

interface Added {
  /** The key, the timestamp and the value. */
  readonly words: readonly (Slice | string)[];
  readonly followsSetting: boolean;
  readonly policy: DuplicatePolicy;
}

/** TS.MADD has no way to state a policy that came from the settings. */
function propagateAdded({ db, effects }: Client, added: readonly Added[]): void {
  if (added.some(({ followsSetting }) => followsSetting))
    for (const { words, policy } of added) effects.rewrite(db, 'TS.ADD', words, 'ON_DUPLICATE', policy);
  else
    effects.rewrite(
      db,
      'TS.MADD',
      added.flatMap(({ words }) => words),
    );
}

export const madd: SeriesHandler = (client, args, context) => {
  const { db, reply, effects } = client;
  if (args.count % 3 !== 1) throw wrongArity('ts.madd');
  const added: Added[] = [];
  reply.array((args.count - 1) / 3);
  for (let at = 1; at < args.count; at += 3) {
    try {
      const value = readValue(args, at + 2);
      const time = readTime(client, args, at + 1);
      const entry = db.writeAny(args.key(at));
      if (!entry) throw OTHER_TYPE;
      const series = requireSeries(entry, OTHER_TYPE);
      const policy = policyOf(series, context);
      if (!put(client, series, time, value, policy, SeriesEvent.Add) || !effects.active) continue;
      const words = [
        args.key(at),
        args.is(at + 1, '*') ? String(time) : args.bytes(at + 1),
        args.bytes(at + 2),
      ];
      added.push({ words, policy, followsSetting: !series.duplicatePolicy });
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      reply.error(error.message);
    }
  }
  if (added.length > 0) propagateAdded(client, added);
};

function stepBy(sign: 1 | -1, event: KeyEvent): SeriesHandler {
  return allOrNothing((client, args, context) => {
    const { db, effects } = client;
    const key = args.key(1);
    const words = new Words(args, 3);
    const entry = db.writeAny(key);
    const existing = entry && requireSeries(entry);
    const amount = args.double(2, BAD_AMOUNT);
    const time = words.option('TIMESTAMP', (index) => readTime(client, args, index)) ?? db.keyspace.now;
    const series = existing ?? createSeries(client, key, readDefinition(words), context, true);
    const { lastTime, lastValue } = series.chunks.last;
    if (time < lastTime) throw BEFORE_LAST;
    if (Number.isNaN(lastValue)) throw LAST_IS_NAN;
    if (put(client, series, time, lastValue + sign * amount, 'last', event))
      effects.rewrite(db, sign > 0 ? 'TS.INCRBY' : 'TS.DECRBY', key, args.bytes(2), 'TIMESTAMP', time);
  });
}

export const incrby = stepBy(1, SeriesEvent.Increment);
export const decrby = stepBy(-1, SeriesEvent.Decrement);

export const del = allOrNothing(({ db, reply }, args) => {
  const [from, to] = readBounds(args, 2);
  const series = writeSeries(db, args.key(1));
  const count = deleteSamples(db, series, from, to);
  db.changed(series, SeriesEvent.Delete);
  reply.integer(count);
});
