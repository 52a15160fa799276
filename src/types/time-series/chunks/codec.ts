// A chunk in a snapshot: some of its header, then its data, padded to its size.

import { Slice } from '../../../base/bytes/slice';
import { INT64_MAX, narrow } from '../../../base/numbers/int64';
import { ensure } from '../../../store/rdb/format';
import type { ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import { putInt64 } from '../../../store/rdb/writer';
import type { Time } from '../time';
import { MAX_CHUNK_SIZE } from '../vocabulary';
import { type Chunk, DATA_AT, FIRST_TIME_AT, FIRST_VALUE_AT, LAST_VALUE_AT } from './chunk';
import type { Chunks } from './chunks';
import { CompressedChunk, leadingOf, trailingOf } from './compressed';
import { SAMPLE_BYTES, UncompressedReader } from './uncompressed';

/** A snapshot, or a digest of what it would hold. */
export type RecordOutput = Pick<ModuleWriter, 'unsigned' | 'double' | 'string'>;

/** Above all that inserts can stretch a chunk to. */
const MAX_STORED_SIZE = 4 * MAX_CHUNK_SIZE;
/** The last timestamp, step and value, and the window: all follow from the bits. */
const ENCODER_FIELDS = 5;
const DISORDER = 'the samples of a time series are out of order';
const DAMAGE = 'a chunk of a time series is damaged';

export function readTime(input: ModuleReader): Time {
  const time = input.unsigned();
  ensure(time <= INT64_MAX, 'a time series has a time that is out of range');
  return time;
}

export function ensureAfter(earlier: Time, time: Time): void {
  ensure(earlier < time && (typeof time === 'number' || time <= INT64_MAX), DISORDER);
}

export function writeChunk(out: RecordOutput, chunk: Chunk): void {
  const { block, start, size, count, firstTime } = chunk;
  const bitsAt = (at: number): bigint => block.getBigUint64(start + at, true);
  const header =
    chunk instanceof CompressedChunk
      ? [
          size,
          count,
          chunk.bits,
          bitsAt(FIRST_VALUE_AT),
          firstTime,
          chunk.lastTime,
          chunk.step,
          bitsAt(LAST_VALUE_AT),
          leadingOf(chunk.window),
          trailingOf(chunk.window),
        ]
      : [firstTime, count, size];
  for (const field of header) out.unsigned(narrow(BigInt(field)));
  const padded = Slice.of(Buffer.alloc(size));
  chunk.data.copyTo(padded.block, 0);
  // Redis ORs its next sample into what follows the last.
  const lastAt = chunk.bits >>> 3;
  if (lastAt < size) padded.block.setUint8(lastAt, padded.byteAt(lastAt) & ((1 << (chunk.bits & 7)) - 1));
  out.string(padded);
}

/** Adds the next chunk of a record to those before it, and returns its size. */
export function readChunk(input: ModuleReader, chunks: Chunks): number {
  const { last, sampleCount } = chunks;
  if (sampleCount > 0) chunks.reserve(1);
  const after = sampleCount > 0 ? last.lastTime : -1;
  const chunk = chunks.isCompressed
    ? readCompressed(input, chunks, after)
    : readUncompressed(input, chunks, after);
  const { size } = chunk;
  if (sampleCount === 0) chunks.replace(0, 1, [chunk]);
  else if (chunk.count > 0) chunks.append(chunk);
  else chunks.memory.free(chunk.handle);
  return size;
}

function readData(input: ModuleReader, size: Time, usedBytes: number): Slice {
  const data = input.string();
  ensure(data.length === size && size <= MAX_STORED_SIZE && usedBytes <= size, DAMAGE);
  return data.part(0, usedBytes);
}

/** The chunk is freed if `fill` throws. */
function build(chunks: Chunks, size: Time, data: Slice, fill: (chunk: Chunk) => void): Chunk {
  const chunk = chunks.createChunk(Number(size), data.length);
  try {
    fill(chunk);
  } catch (error) {
    chunks.memory.free(chunk.handle);
    throw error;
  }
  return chunk;
}

function readUncompressed(input: ModuleReader, chunks: Chunks, after: Time): Chunk {
  input.unsigned();
  const count = Number(input.unsigned());
  const size = input.unsigned();
  const data = readData(input, size, count * SAMPLE_BYTES);
  // Any chunk must hold one sample.
  return build(chunks, Math.max(Number(size), SAMPLE_BYTES), data, (chunk) => {
    const reader = new UncompressedReader(data.block, data.start, data.start + data.length);
    for (let previous = after; reader.next(); previous = reader.time) {
      ensureAfter(previous, reader.time);
      chunk.push(reader.time, reader.value);
    }
  });
}

function readCompressed(input: ModuleReader, chunks: Chunks, after: Time): Chunk {
  const size = input.unsigned();
  const count = Number(input.unsigned());
  const bits = Number(input.unsigned());
  const firstValue = input.unsigned();
  const firstTime = readTime(input);
  for (let i = 0; i < ENCODER_FIELDS; i++) input.unsigned();
  const data = readData(input, size, Math.ceil(bits / 8));
  ensure(count <= bits + 1 && (count > 0 || bits === 0), DAMAGE);
  return build(chunks, size, data, (chunk) => {
    if (count === 0) return;
    data.copyTo(chunk.block, chunk.start + DATA_AT);
    putInt64(chunk.block, chunk.start + FIRST_TIME_AT, firstTime);
    putInt64(chunk.block, chunk.start + FIRST_VALUE_AT, firstValue);
    chunk.count = count;
    chunk.bits = bits;
    verify(chunk as CompressedChunk, after);
  });
}

/** A new slot has room for a sample after its data, so a reader that runs over is caught before it leaves the slot. */
function verify(chunk: CompressedChunk, after: Time): void {
  const { bits } = chunk;
  const reader = chunk.read();
  for (let previous = after; reader.next(); previous = reader.time) {
    ensure(reader.position <= bits && !reader.isDamaged, DAMAGE);
    ensureAfter(previous, reader.time);
  }
  ensure(reader.position === bits, DAMAGE);
  chunk.resumeFrom(reader);
}
