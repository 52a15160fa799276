// The options of a series, as commands give them.

import { ReplyError } from '../../../base/errors';
import type { Host } from '../context';
import { type Label, MAX_LABEL_BYTES } from '../labels/labels';
import type { Options } from '../series';
import { capped, type Time } from '../time';
import {
  BAD_CHUNK_SIZE,
  CHUNK_SIZE_UNIT,
  DUPLICATE_POLICIES,
  type DuplicatePolicy,
  ENCODINGS,
  MAX_CHUNK_SIZE,
  MIN_CHUNK_SIZE,
} from '../vocabulary';
import { bareRefusal, refusal } from './common';
import type { Words } from './words';

const BAD_LABELS = refusal("Couldn't parse LABELS");
const LONG_LABELS = refusal(`LABELS may have at most ${MAX_LABEL_BYTES} bytes`);
const BAD_RETENTION = refusal("Couldn't parse RETENTION");
const NEGATIVE_RETENTION = bareRefusal("Couldn't parse RETENTION");
const UNREADABLE_CHUNK_SIZE = refusal("Couldn't parse CHUNK_SIZE");
const WRONG_CHUNK_SIZE = new ReplyError(`ERR ${BAD_CHUNK_SIZE}`);
const UNKNOWN_ENCODING = refusal('unknown ENCODING parameter');
const MISSING_POLICY = refusal("Couldn't parse DUPLICATE_POLICY");
const UNKNOWN_POLICY = refusal('Unknown DUPLICATE_POLICY');
const BAD_IGNORE = refusal("Couldn't parse IGNORE");
const NEGATIVE_IGNORE = refusal('IGNORE arguments cannot be negative');

/** A filter could not spell a value with one of these. */
const FILTER_PUNCTUATION = /[(),]/;

/** What a command says of a series. Each part is undefined if it is not given. */
export interface Definition {
  readonly labels: readonly Label[] | undefined;
  readonly retention: Time | undefined;
  readonly chunkSize: number | undefined;
  readonly isCompressed: boolean;
  readonly duplicatePolicy: DuplicatePolicy | undefined;
  readonly ignored: readonly [time: Time, value: number] | undefined;
}

/** All the words that are left, but for an odd one. */
function readLabels({ args }: Words, from: number): Label[] {
  const labels: Label[] = [];
  for (let index = from, bytes = 0; index + 1 < args.count; index += 2) {
    bytes += args.bytes(index).length + args.bytes(index + 1).length;
    if (bytes > MAX_LABEL_BYTES) throw LONG_LABELS;
    const [name, value] = [args.text(index), args.text(index + 1)];
    if (name === '' || value === '' || FILTER_PUNCTUATION.test(value)) throw BAD_LABELS;
    labels.push([name, value]);
  }
  return labels;
}

function readRetention(words: Words, index: number): Time {
  const retention = words.integer(index, BAD_RETENTION);
  if (retention < 0) throw NEGATIVE_RETENTION;
  return retention;
}

function readChunkSize(words: Words, index: number): number {
  const size = Number(words.integer(index, UNREADABLE_CHUNK_SIZE));
  if (size < MIN_CHUNK_SIZE || size > MAX_CHUNK_SIZE || size % CHUNK_SIZE_UNIT !== 0) throw WRONG_CHUNK_SIZE;
  return size;
}

function readIsCompressed(words: Words, index: number): boolean {
  const encoding = words.choice(index, ENCODINGS);
  if (!encoding) throw UNKNOWN_ENCODING;
  return encoding === 'compressed';
}

export function readPolicy(words: Words, index: number): DuplicatePolicy {
  const policy = words.choice(index, DUPLICATE_POLICIES, MISSING_POLICY);
  if (!policy) throw UNKNOWN_POLICY;
  return policy;
}

function readIgnored(words: Words, index: number): [Time, number] {
  const [time, value] = [words.integer(index, BAD_IGNORE), words.double(index + 1, BAD_IGNORE)];
  if (time < 0 || value < 0) throw NEGATIVE_IGNORE;
  return [time, value];
}

export function readDefinition(words: Words): Definition {
  return {
    labels: words.option('LABELS', (index) => readLabels(words, index)),
    retention: words.option('RETENTION', (index) => readRetention(words, index)),
    chunkSize: words.option('CHUNK_SIZE', (index) => readChunkSize(words, index)),
    isCompressed:
      words.option('ENCODING', (index) => readIsCompressed(words, index)) ?? !words.has('UNCOMPRESSED'),
    duplicatePolicy: words.option('DUPLICATE_POLICY', (index) => readPolicy(words, index)),
    ignored: words.option('IGNORE', (index) => readIgnored(words, index)),
  };
}

export function defaultOptions({ config }: Host): Options {
  return {
    retention: capped(config.get('ts-retention-policy')),
    chunkSize: config.get('ts-chunk-size-bytes'),
    duplicatePolicy: config.get('ts-duplicate-policy'),
    ignoredTime: capped(config.get('ts-ignore-max-time-diff')),
    ignoredValue: config.get('ts-ignore-max-val-diff'),
  };
}

export function applyDefinition(
  { retention, chunkSize, duplicatePolicy, ignored }: Definition,
  base: Options,
): Options {
  return {
    retention: retention ?? base.retention,
    chunkSize: chunkSize ?? base.chunkSize,
    duplicatePolicy: duplicatePolicy ?? base.duplicatePolicy,
    ignoredTime: ignored?.[0] ?? base.ignoredTime,
    ignoredValue: ignored?.[1] ?? base.ignoredValue,
  };
}
