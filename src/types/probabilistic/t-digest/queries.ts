import type { ReplyError } from '../../../base/errors';
import { once } from '../../../base/once';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import { replyWithFacts, required } from '../shared/reading';
import { CENTROID_BYTES } from './centroids';
import { Field, type TDigest } from './digest';
import { NO_KEY, refusal } from './errors';
import { T_DIGEST } from './type';

const BAD_QUANTILE = refusal('error parsing quantile');
const QUANTILE_OUT_OF_RANGE = refusal('quantile should be in [0,1]');
const BAD_CDF_VALUE = refusal('error parsing cdf');
const BAD_VALUE = refusal('error parsing value');
const BAD_RANK = refusal('error parsing rank');
const NEGATIVE_RANK = refusal('rank needs to be non negative');
const BAD_LOW_CUT = refusal('error parsing low_cut_percentile');
const BAD_HIGH_CUT = refusal('error parsing high_cut_percentile');
const CUT_OUT_OF_RANGE = refusal('low_cut_percentile and high_cut_percentile should be in [0,1]');
const CUTS_OUT_OF_ORDER = refusal('low_cut_percentile should be lower than high_cut_percentile');

/** The ranks of a value that is beyond the end where they start, and of any in an empty digest. */
const BEFORE_ALL = -1;
const NO_RANK = -2;

/** What Redis counts in TDIGEST.INFO's memory besides the centroids. */
const OVERHEAD_BYTES = 80;

function open({ db }: Client, args: Args): TDigest {
  return required(db.read(args.key(1), T_DIGEST), NO_KEY);
}

/** Of all words after the key, so that a bad one fails the command before the digest is compressed. */
function readAll(args: Args, read: (index: number) => number): number[] {
  const numbers: number[] = [];
  for (let index = 2; index < args.count; index++) numbers.push(read(index));
  return numbers;
}

function replyWithEach(
  { reply }: Client,
  numbers: readonly number[],
  estimate: (number: number) => number,
): void {
  reply.array(numbers.length);
  for (const number of numbers) reply.double(estimate(number));
}

function checkedShare(share: number, error: ReplyError): number {
  if (share < 0 || share > 1) throw error;
  return share;
}

function replyWithExtreme(client: Client, args: Args, field: Field): void {
  const digest = open(client, args);
  client.reply.double(digest.weight > 0 ? digest.get(field) : NaN);
}

export const tdigestMin = (client: Client, args: Args): void => replyWithExtreme(client, args, Field.Min);
export const tdigestMax = (client: Client, args: Args): void => replyWithExtreme(client, args, Field.Max);

export function tdigestQuantile(client: Client, args: Args): void {
  const digest = open(client, args);
  const shares = readAll(args, (i) => checkedShare(args.double(i, BAD_QUANTILE), QUANTILE_OUT_OF_RANGE));
  const distribution = digest.distribution();
  replyWithEach(client, shares, (share) => distribution.quantile(share));
}

export function tdigestCdf(client: Client, args: Args): void {
  const digest = open(client, args);
  const values = readAll(args, (i) => args.double(i, BAD_CDF_VALUE));
  const distribution = digest.distribution();
  replyWithEach(client, values, (value) => distribution.cdf(value));
}

/** In either direction, a half is rounded down. */
function replyWithRanks(client: Client, args: Args, isReversed: boolean): void {
  const digest = open(client, args);
  const values = readAll(args, (i) => args.double(i, BAD_VALUE));
  const { weight } = digest;
  const distribution = once(() => digest.distribution());
  const rankOf = (value: number): number => {
    if (weight === 0) return NO_RANK;
    if (value < digest.get(Field.Min)) return isReversed ? weight : BEFORE_ALL;
    if (value > digest.get(Field.Max)) return isReversed ? BEFORE_ALL : weight;
    const rank = distribution().cdf(value) * weight;
    return isReversed ? weight - Math.round(rank) : Math.abs(Math.round(-rank));
  };
  client.reply.array(values.length);
  for (const value of values) client.reply.integer(rankOf(value));
}

export const tdigestRank = (client: Client, args: Args): void => replyWithRanks(client, args, false);
export const tdigestRevrank = (client: Client, args: Args): void => replyWithRanks(client, args, true);

function readRank(args: Args, index: number): number {
  const rank = args.integer(index, BAD_RANK);
  if (rank < 0) throw NEGATIVE_RANK;
  return rank;
}

function replyWithRanked(client: Client, args: Args, isReversed: boolean): void {
  const digest = open(client, args);
  const ranks = readAll(args, (i) => readRank(args, i));
  const { weight } = digest;
  const distribution = once(() => digest.distribution());
  replyWithEach(client, ranks, (rank) => {
    if (weight === 0) return NaN;
    if (rank === 0) return digest.get(isReversed ? Field.Max : Field.Min);
    if (rank >= weight) return isReversed ? -Infinity : Infinity;
    return distribution().quantile((isReversed ? weight - rank - 1 : rank) / weight);
  });
}

export const tdigestByrank = (client: Client, args: Args): void => replyWithRanked(client, args, false);
export const tdigestByrevrank = (client: Client, args: Args): void => replyWithRanked(client, args, true);

export function tdigestTrimmedMean(client: Client, args: Args): void {
  const digest = open(client, args);
  const cuts = [args.double(2, BAD_LOW_CUT), args.double(3, BAD_HIGH_CUT)];
  const [low, high] = cuts.map((cut) => checkedShare(cut, CUT_OUT_OF_RANGE));
  if (low >= high) throw CUTS_OUT_OF_ORDER;
  client.reply.double(digest.distribution().trimmedMean(low, high));
}

export function tdigestInfo(client: Client, args: Args): void {
  const digest = open(client, args);
  replyWithFacts(client.reply, {
    Compression: Math.trunc(digest.get(Field.Compression)),
    Capacity: digest.capacity,
    'Merged nodes': digest.get(Field.MergedCount),
    'Unmerged nodes': digest.get(Field.UnmergedCount),
    'Merged weight': digest.get(Field.MergedWeight),
    'Unmerged weight': digest.get(Field.UnmergedWeight),
    Observations: digest.weight,
    'Total compressions': digest.get(Field.Compressions),
    'Memory usage': OVERHEAD_BYTES + digest.capacity * CENTROID_BYTES,
  });
}
