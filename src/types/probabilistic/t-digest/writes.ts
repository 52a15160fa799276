import { wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import { findOption, required } from '../shared/reading';
import { CHANGED, create, withRoom } from '../shared/writing';
import { Field, isSoundCompression, type TDigest, WEIGHT_LIMIT } from './digest';
import { NO_KEY, refusal } from './errors';
import { T_DIGEST } from './type';

const KEY_EXISTS = refusal('key already exists');
const WRONG_KEYWORD = refusal('wrong keyword');
const COMPRESSION_NOT_A_NUMBER = refusal('error parsing compression parameter');
const COMPRESSION_NOT_POSITIVE = refusal('compression parameter needs to be a positive integer');
const NO_MEMORY = refusal('allocation failed');
const NO_MEMORY_TO_MERGE = refusal('allocation of destination digest failed');
const VALUE_NOT_A_NUMBER = refusal('error parsing val parameter');
const VALUE_NOT_FINITE = refusal('val parameter needs to be a finite number');
const OVERFLOW = refusal('overflow detected');
const KEY_COUNT_NOT_A_NUMBER = refusal('error parsing numkeys');
const KEY_COUNT_NOT_POSITIVE = refusal('numkeys needs to be a positive integer');

const DEFAULT_COMPRESSION = 100;
const FIRST_SOURCE = 3;

function readCompression(args: Args, index: number): number {
  const compression = args.integer(index, COMPRESSION_NOT_A_NUMBER);
  if (compression <= 0) throw COMPRESSION_NOT_POSITIVE;
  return compression;
}

export function tdigestCreate(client: Client, args: Args): void {
  if (args.count !== 2 && args.count !== 4) throw wrongArity('tdigest.create');
  if (client.db.write(args.key(1), T_DIGEST)) throw KEY_EXISTS;
  if (args.count === 4 && findOption(args, 'COMPRESSION', 2) === undefined) throw WRONG_KEYWORD;
  const compression = args.count === 4 ? readCompression(args, 3) : DEFAULT_COMPRESSION;
  if (!isSoundCompression(compression)) throw NO_MEMORY;
  create(client, args.key(1), { type: T_DIGEST, bytes: 0, build: (it) => it.reset(compression) }, NO_MEMORY);
  client.reply.ok();
}

export function tdigestReset({ db, reply }: Client, args: Args): void {
  const digest = required(db.write(args.key(1), T_DIGEST), NO_KEY);
  digest.reset(digest.get(Field.Compression));
  db.changed(args.key(1), CHANGED);
  reply.ok();
}

export function tdigestAdd(client: Client, args: Args): void {
  const digest = required(client.db.write(args.key(1), T_DIGEST), NO_KEY);
  const values: number[] = [];
  for (let i = 2; i < args.count; i++) {
    const value = args.double(i, VALUE_NOT_A_NUMBER);
    if (!Number.isFinite(value)) throw VALUE_NOT_FINITE;
    values.push(value);
  }
  if (digest.weight + values.length >= WEIGHT_LIMIT) throw OVERFLOW;
  withRoom(client, 0, NO_MEMORY, () => digest.prepareFor(values.length));
  for (const value of values) digest.add(value, 1);
  client.db.changed(args.key(1), CHANGED);
  client.reply.ok();
}

function readMergeOptions(args: Args, from: number): { compression: number | undefined; overrides: boolean } {
  const option = findOption(args, 'COMPRESSION', from);
  if (option === args.count - 1) throw wrongArity('tdigest.merge');
  const compression = option === undefined ? undefined : readCompression(args, option + 1);
  const overrides = findOption(args, 'OVERRIDE', from) !== undefined;
  if (from < args.count && option === undefined && !overrides) throw WRONG_KEYWORD;
  return { compression, overrides };
}

/** As in Redis, the result is a new value, so the destination loses its deadline. */
export function tdigestMerge(client: Client, args: Args): void {
  const { db } = client;
  const old = db.write(args.key(1), T_DIGEST);
  const end = FIRST_SOURCE + args.integer(2, KEY_COUNT_NOT_A_NUMBER);
  if (end <= FIRST_SOURCE) throw KEY_COUNT_NOT_POSITIVE;
  if (end > args.count) throw wrongArity('tdigest.merge');
  const { compression: stated, overrides } = readMergeOptions(args, end);
  const sources = args.range(FIRST_SOURCE, end).map((key) => required(db.read(key, T_DIGEST), NO_KEY));
  const kept = old && !overrides ? [old] : [];
  const compression =
    stated ??
    kept[0]?.get(Field.Compression) ??
    sources.reduce((max, it) => Math.max(max, it.get(Field.Compression)), 0);
  if (!isSoundCompression(compression)) throw NO_MEMORY_TO_MERGE;
  const build = (digest: TDigest): void => {
    digest.reset(compression);
    for (const part of kept.concat(sources)) digest.absorb(part);
    if (digest.weight >= WEIGHT_LIMIT) throw OVERFLOW;
  };
  create(client, args.key(1), { type: T_DIGEST, bytes: 0, build }, NO_MEMORY_TO_MERGE);
  client.reply.ok();
}
