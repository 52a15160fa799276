import type { Slice } from '../../../base/bytes/slice';
import type { Handle } from '../../../memory/memory';
import { NULL } from '../../../memory/memory';
import { ensure, type Steps } from '../../../store/rdb/format';
import type { RdbReader } from '../../../store/rdb/reader';
import { MAX_COMPRESSED_BYTES } from '../compression';
import type { CompressedBitmap } from './bitmap';
import type { Container } from './container';
import { addRun, CONTAINER_BITS, CONTAINER_BYTES, type Edges } from './edges';
import {
  BUCKET_CONTAINERS,
  listsOffsets,
  MAX_POSITIONS,
  mirrorBytes,
  PLAIN_COOKIE,
  RUNS_COOKIE,
} from './portable';

const DAMAGED = 'a compressed bitmap is damaged';
const CONTAINERS_PER_STEP = 16;

function numberAt({ block, start }: Slice, index: number): number {
  return block.getUint16(start + 2 * index, true);
}

/** Runs, or single positions. */
function readList(input: RdbReader, count: number, hasRuns: boolean): Edges {
  const width = hasRuns ? 2 : 1;
  const list = input.raw(2 * width * count);
  const edges: Edges = [];
  for (let i = 0, end = 0; i < count; i++) {
    const start = numberAt(list, width * i);
    ensure(start >= end, DAMAGED);
    end = start + 1 + (hasRuns ? numberAt(list, width * i + 1) : 0);
    ensure(end <= CONTAINER_BITS, DAMAGED);
    addRun(edges, start, end);
  }
  return edges;
}

function readContainer(input: RdbReader, container: Container, count: number, hasRuns: boolean): Handle {
  if (hasRuns) return container.createFromRuns(readList(input, numberAt(input.raw(2), 0), true));
  if (count <= MAX_POSITIONS) return container.createFromRuns(readList(input, count, false));
  return container.createFromBits(mirrorBytes(input.raw(CONTAINER_BYTES)));
}

function* readBucket(input: RdbReader, bitmap: CompressedBitmap, firstKey: number): Steps {
  const cookie = input.int32();
  const hasRuns = (cookie & 0xffff) === RUNS_COOKIE;
  ensure(hasRuns || cookie === PLAIN_COOKIE, DAMAGED);
  const containers = hasRuns ? (cookie >>> 16) + 1 : input.int32() >>> 0;
  ensure(containers <= BUCKET_CONTAINERS, DAMAGED);
  const runFlags = input.raw(hasRuns ? Math.ceil(containers / 8) : 0);
  const keysAndCounts = input.raw(4 * containers);
  if (listsOffsets(hasRuns, containers)) input.raw(4 * containers);
  for (let i = 0; i < containers; i++) {
    const key = firstKey + numberAt(keysAndCounts, 2 * i);
    const count = numberAt(keysAndCounts, 2 * i + 1) + 1;
    ensure(key * CONTAINER_BYTES < bitmap.byteLength && bitmap.seek(key) === Infinity, DAMAGED);
    const isRuns = hasRuns && (runFlags.byteAt(i >>> 3) & (1 << (i & 7))) !== 0;
    const handle = readContainer(input, bitmap.container, count, isRuns);
    bitmap.add(key, handle);
    ensure(handle !== NULL && bitmap.container.count === count, DAMAGED);
    if (i % CONTAINERS_PER_STEP === 0) yield;
  }
}

export function* readBitmap(outer: RdbReader, bitmap: CompressedBitmap): Steps {
  const byteLength = outer.length();
  ensure(byteLength <= MAX_COMPRESSED_BYTES, 'a compressed bitmap is longer than 512 TiB');
  bitmap.byteLength = byteLength;
  const { input, end } = outer.enterString();
  const buckets = input.int64();
  ensure(buckets >= 0, DAMAGED);
  for (let i = 0; i < buckets; i++)
    yield* readBucket(input, bitmap, (input.int32() >>> 0) * BUCKET_CONTAINERS);
  ensure(
    input.offset === end && bitmap.find(true, byteLength * 8, byteLength * 8 + CONTAINER_BITS) < 0,
    DAMAGED,
  );
}
