// A series in a snapshot: its key's name, its options, its source, its labels, its rules and its chunks.

import { Slice } from '../../base/bytes/slice';
import type { Digest } from '../../store/entries/digest';
import type { Entry } from '../../store/entries/entry';
import type { Codec } from '../../store/rdb/codec';
import { ensure, finish, repeat, type Steps } from '../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../store/rdb/module-records';
import { Format } from '../../store/rdb/versions';
import { ensureAfter, type RecordOutput, readChunk, readTime, writeChunk } from './chunks/codec';
import { SAMPLE_BYTES } from './chunks/uncompressed';
import { type Label, MAX_LABEL_BYTES } from './labels/labels';
import { LISTING, MODULE_TYPE, Since } from './record';
import { readRule, writeRule } from './rules/codec';
import { NO_LINKS, type Rule } from './rules/links';
import { Series } from './series';
import { DUPLICATE_POLICIES, MAX_CHUNK_SIZE, MAX_RULES, MIN_CHUNK_SIZE } from './vocabulary';

const UNCOMPRESSED_FLAG = 1;
const COMPRESSED_FLAG = 2;
/** Of chunks, between yields. */
const STEP_BYTES = 16 * 1024;
/** A compaction policy adds labels to those that a command gave. */
const MAX_STORED_LABEL_BYTES = 2 * MAX_LABEL_BYTES;

/** All that follows the key's name. */
function* writeContent(out: RecordOutput, entry: Entry, omitsLinks: boolean): Steps {
  const series = new Series(entry);
  const { chunks, labels, duplicatePolicy } = series;
  const { source, rules } = omitsLinks ? NO_LINKS : series.links;
  out.unsigned(series.retention);
  out.unsigned(series.chunkSize);
  out.unsigned(chunks.isCompressed ? COMPRESSED_FLAG : UNCOMPRESSED_FLAG);
  out.unsigned(chunks.last.lastTime);
  out.double(chunks.last.lastValue);
  out.unsigned(chunks.sampleCount);
  out.unsigned(duplicatePolicy ? DUPLICATE_POLICIES.indexOf(duplicatePolicy) + 1 : 0);
  out.unsigned(source ? 1 : 0);
  if (source) out.string(source);
  out.unsigned(series.ignoredTime);
  out.double(series.ignoredValue);
  out.unsigned(labels.length);
  for (const text of labels.flat()) out.string(Slice.of(text));
  out.unsigned(rules.length);
  // Redis reads them back in reverse.
  for (const rule of [...rules].reverse()) writeRule(out, rule);
  out.unsigned(chunks.length);
  // A view is good for one step only.
  yield* inSteps(chunks.length, (index) => {
    const chunk = new Series(entry).chunks.chunkAt(index);
    writeChunk(out, chunk);
    return chunk.size;
  });
}

/** `handle` takes a chunk's index, and returns its size. */
function* inSteps(count: number, handle: (index: number) => number): Steps {
  for (let index = 0, bytes = 0; index < count; index++) {
    if (bytes >= STEP_BYTES) {
      bytes = 0;
      yield;
    }
    bytes += Math.max(MIN_CHUNK_SIZE, handle(index));
  }
}

function readLabels(input: ModuleReader): Label[] {
  const labels: Label[] = [];
  for (let left = input.count(), bytes = 0; left > 0; left--) {
    const [name, value] = [input.string(), input.string()];
    bytes += name.length + value.length;
    ensure(
      name.length > 0 && bytes <= MAX_STORED_LABEL_BYTES,
      'the labels of a time series are too long or have no name',
    );
    labels.push([name.toString(), value.toString()]);
  }
  return labels;
}

function readRules(input: ModuleReader): Rule[] {
  const count = input.count();
  ensure(count <= MAX_RULES, `a time series has more than ${MAX_RULES} rules`);
  const rules = Array.from({ length: count }, () => readRule(input)).reverse();
  ensure(
    new Set(rules.map(({ destination }) => destination.toString())).size === count,
    'two rules have one destination',
  );
  return rules;
}

/** Returns the name of its source. */
function readOptions(input: ModuleReader, series: Series): Slice | undefined {
  const { version } = input.type;
  const hasChunks = version >= Since.Chunks;
  const retention = readTime(input);
  const statedSize = Number(input.unsigned()) * (hasChunks ? 1 : SAMPLE_BYTES);
  const flags = version >= Since.Encodings ? Number(input.unsigned()) : UNCOMPRESSED_FLAG;
  if (hasChunks) {
    // The last sample and the count, which the chunks tell too.
    input.unsigned();
    input.double();
    input.unsigned();
  }
  const policy = version >= Since.DuplicatePolicy ? Number(input.unsigned()) : 0;
  ensure(policy <= DUPLICATE_POLICIES.length, 'a time series has an unknown duplicate policy');
  const source = hasChunks && input.unsigned() ? input.string() : undefined;
  const [ignoredTime, ignoredValue] = version >= Since.Ignore ? [readTime(input), input.double()] : [0, 0];
  // Old versions took any size.
  const chunkSize = Math.min(MAX_CHUNK_SIZE, Math.max(MIN_CHUNK_SIZE, statedSize));
  series.initialize(
    { retention, chunkSize, duplicatePolicy: DUPLICATE_POLICIES[policy - 1], ignoredTime, ignoredValue },
    !(flags & UNCOMPRESSED_FLAG),
  );
  return source;
}

function readListedSample(input: ModuleReader, series: Series): void {
  const time = readTime(input);
  ensureAfter(series.samples.last?.time ?? -1, time);
  series.prepareAppend(time, input.double()).commit();
}

function* readSeries(input: ModuleReader, series: Series): Steps {
  const { version } = input.type;
  ensure(
    version <= MODULE_TYPE.version,
    `a time series has version ${version} of its format, which is too new`,
  );
  const name = input.string();
  const source = readOptions(input, series);
  series.prepareLabels(readLabels(input)).commit();
  const rules = readRules(input);
  const partners = [...rules.map(({ destination }) => destination), ...(source ? [source] : [])];
  ensure(!partners.some((partner) => partner.equals(name)), 'a time series is its own compaction');
  if (name.equals(series.entry.key)) series.prepareLinks({ source, rules }).commit();
  if (version < Since.Chunks) yield* repeat(input.count(), () => readListedSample(input, series));
  else yield* inSteps(input.count(), () => readChunk(input, series.chunks));
}

export const SERIES_CODEC: Codec<Series> = {
  // Older versions of the module cannot read this version of the record.
  forms: [{ type: MODULE_TYPE, format: Format.Redis8_6, module: LISTING.name, holds: 'a time series' }],
  write(out, { entry }) {
    const record = new ModuleWriter(out);
    record.string(entry.key);
    return writeContent(record, entry, out.omitsTies);
  },
  readers: {},
  moduleReaders: { [MODULE_TYPE.name]: readSeries },
};

export function digestSeries({ entry }: Series, digest: Digest): void {
  const mixNumber = (value: number | bigint): void => void digest.mix(String(value));
  finish(
    writeContent(
      { unsigned: mixNumber, double: mixNumber, string: (text) => void digest.mix(text) },
      entry,
      false,
    ),
  );
}
