import { WRONG_TYPE } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { Args } from '../../../resp/args';
import { Fillers } from '../query/range';
import { rowsOf } from '../query/rows';
import { asSeries, type Series } from '../series';
import { capped, plus, type Time } from '../time';
import { SERIES } from '../type';
import { bareRefusal, requireSeries, type SeriesHandler } from './common';
import { requireTime } from './range-options';
import { writeRows } from './replies';
import { Words } from './words';

const BAD_TIME = bareRefusal('invalid timestamp');
const BAD_TIMEOUT = bareRefusal('BLOCK milliseconds must be a non-negative integer');
const BAD_MIN = bareRefusal('BLOCK min_count must be a positive integer');
const BAD_MAX = bareRefusal('MAX_COUNT must be a positive integer');
const MIN_ABOVE_MAX = bareRefusal('BLOCK min_count must be <= MAX_COUNT');
const MAY_NOT_BLOCK = bareRefusal(
  'blocking TS.READ (with BLOCK) is not allowed inside MULTI, EVAL, or a deny-blocking context',
);

const OPTIONS_AT = 3;
const BLOCK_WORDS = 3;
const MAX_COUNT_WORDS = 2;

function readBlock(words: Words, index: number): { timeoutMs: number; minCount: number } {
  const timeoutMs = Number(words.integer(index, BAD_TIMEOUT));
  const minCount = Number(words.integer(index + 1, BAD_TIMEOUT));
  if (timeoutMs < 0) throw BAD_TIMEOUT;
  if (minCount <= 0) throw BAD_MIN;
  return { timeoutMs, minCount };
}

function readStart(args: Args, series: Series | undefined): Time {
  const last = series?.samples.last;
  if (args.is(2, '-')) return 0;
  if (args.is(2, '+')) return last?.time ?? 0;
  if (args.is(2, '$')) return last ? plus(last.time, 1) : 0;
  return requireTime(args.bytes(2), BAD_TIME);
}

function writeFrom({ db, reply }: Client, series: Series | undefined, from: Time, limit: number): void {
  if (!series) return reply.array(0);
  const range = { from, to: Infinity, descends: false, includesLatest: false, limit, fillers: new Fillers() };
  writeRows(reply, rowsOf(db, series, range), limit);
}

export const read: SeriesHandler = (client, args) => {
  const { db } = client;
  const words = new Words(args, OPTIONS_AT);
  const optionWords = (words.has('BLOCK') ? BLOCK_WORDS : 0) + (words.has('MAX_COUNT') ? MAX_COUNT_WORDS : 0);
  if (args.count !== OPTIONS_AT + optionWords) throw words.arityError;
  const block = words.option('BLOCK', (index) => readBlock(words, index));
  const limit = Number(words.option('MAX_COUNT', (index) => words.integer(index, BAD_MAX)) ?? Infinity);
  if (limit <= 0) throw BAD_MAX;
  if (block && block.minCount > limit) throw MIN_ABOVE_MAX;

  const entry = db.readAny(args.key(1));
  const series = entry && requireSeries(entry, WRONG_TYPE);
  const from = readStart(args, series);
  const hasLostKey = !series && client.wait !== undefined;
  if (!block || hasLostKey || (series?.samples.countFrom(from, block.minCount) ?? 0) >= block.minCount)
    return writeFrom(client, series, from, limit);

  if (!client.mayBlock) throw MAY_NOT_BLOCK;
  const key = args.key(1).copy();
  // What runs again has the timestamp that `+` or `$` stood for. None can follow the last that there is.
  const start = from === capped(from) ? String(from) : args.bytes(2);
  client.blocking.waitForKeys(client, Args.of([args.bytes(0), key, start, ...args.range(OPTIONS_AT)]), {
    keys: [key],
    type: SERIES,
    wakeOnLoss: true,
    until: block.timeoutMs === 0 ? Infinity : db.keyspace.now + block.timeoutMs,
    onTimeout: () => writeFrom(client, asSeries(db.peek(key)), from, limit),
  });
};
