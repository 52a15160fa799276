import type { Slice } from '../../../base/bytes/slice';
import type { Entry } from '../../../store/entries/entry';
import { walkInSteps } from '../../../store/rdb/codec';
import { STEP_ELEMENTS, type Steps } from '../../../store/rdb/format';
import type { RdbWriter } from '../../../store/rdb/writer';
import { CompressedBitmap } from './bitmap';
import { type Container, Form } from './container';
import { CONTAINER_BYTES } from './edges';
import {
  BUCKET_CONTAINERS,
  listsOffsets,
  MAX_POSITIONS,
  mirrorBytes,
  newBytes,
  PLAIN_COOKIE,
  RUNS_COOKIE,
} from './portable';

const BUCKET_COUNT_BYTES = 8;
const BUCKET_KEY_BYTES = 4;

/** What a bucket's header says of a container. */
interface Listed {
  readonly key: number;
  readonly count: number;
  readonly hasRuns: boolean;
  readonly bytes: number;
}

function listed(key: number, { form, count, length }: Container): Listed {
  const hasRuns = form === Form.Runs;
  return {
    key,
    count,
    hasRuns,
    bytes: hasRuns ? 2 + 4 * Math.ceil(length / 2) : Math.min(2 * count, CONTAINER_BYTES),
  };
}

/** Does `take` with the containers of each bucket. A view is good for one step only. */
function* eachBucket(entry: Entry, take: (bucket: Listed[]) => Steps | undefined): Steps {
  let bucket: Listed[] = [];
  for (let from = 0, done = 1; from < Infinity; done++) {
    const bitmap = new CompressedBitmap(entry);
    const key = bitmap.seek(from);
    const next = key < Infinity ? listed(key, bitmap.container) : undefined;
    if (bucket.length > 0 && bucketOf(key) !== bucketOf(bucket[0].key)) {
      yield* take(bucket) ?? [];
      bucket = [];
    }
    if (next) bucket.push(next);
    from = key + 1;
    if (done % STEP_ELEMENTS === 0) yield;
  }
}

function bucketOf(key: number): number {
  return Math.floor(key / BUCKET_CONTAINERS);
}

/** Where the parts of a bucket's header start, from its cookie. */
function layOut(bucket: readonly Listed[]): {
  hasRuns: boolean;
  keysAt: number;
  offsetsAt: number;
  end: number;
} {
  const hasRuns = bucket.some((it) => it.hasRuns);
  const keysAt = hasRuns ? 4 + Math.ceil(bucket.length / 8) : 8;
  const offsetsAt = keysAt + 4 * bucket.length;
  return {
    hasRuns,
    keysAt,
    offsetsAt,
    end: offsetsAt + (listsOffsets(hasRuns, bucket.length) ? 4 * bucket.length : 0),
  };
}

function headerOf(bucket: readonly Listed[]): Slice {
  const { hasRuns, keysAt, offsetsAt, end } = layOut(bucket);
  const header = newBytes(end);
  const { block } = header;
  block.setInt32(0, hasRuns ? RUNS_COOKIE | ((bucket.length - 1) << 16) : PLAIN_COOKIE, true);
  if (!hasRuns) block.setInt32(4, bucket.length, true);
  let offset = end;
  for (const [i, it] of bucket.entries()) {
    if (it.hasRuns) block.bytes[4 + (i >>> 3)] |= 1 << (i & 7);
    block.setUint16(keysAt + 4 * i, it.key % BUCKET_CONTAINERS, true);
    block.setUint16(keysAt + 4 * i + 2, it.count - 1, true);
    if (offsetsAt < end) block.setInt32(offsetsAt + 4 * i, offset, true);
    offset += it.bytes;
  }
  return header;
}

function contentOf(container: Container, { hasRuns, count }: Listed): Slice {
  if (!hasRuns && count > MAX_POSITIONS) return mirrorBytes(container.bits);
  const { edges } = container;
  const numbers = hasRuns ? [edges.length / 2] : [];
  for (let i = 0; i < edges.length; i += 2) {
    if (hasRuns) numbers.push(edges[i], edges[i + 1] - edges[i] - 1);
    else for (let position = edges[i]; position < edges[i + 1]; position++) numbers.push(position);
  }
  const content = newBytes(2 * numbers.length);
  for (let i = 0; i < numbers.length; i++) content.block.setUint16(2 * i, numbers[i], true);
  return content;
}

function writeBucket(out: RdbWriter, entry: Entry, bucket: readonly Listed[]): Steps {
  const key = newBytes(BUCKET_KEY_BYTES);
  key.block.setUint32(0, bucketOf(bucket[0].key), true);
  out.raw(key);
  out.raw(headerOf(bucket));
  return walkInSteps(out, bucket.length, (from, to) => {
    const bitmap = new CompressedBitmap(entry);
    for (const it of bucket.slice(from, to)) out.raw(contentOf(bitmap.containerAt(it.key) as Container, it));
  });
}

/** Its length in bytes, then a string in the portable format. That string's length takes a pass of its own. */
export function* writeBitmap(out: RdbWriter, { entry, byteLength }: CompressedBitmap): Steps {
  let buckets = 0;
  let bytes = BUCKET_COUNT_BYTES;
  yield* eachBucket(entry, (bucket) => {
    buckets++;
    bytes += bucket.reduce((sum, it) => sum + it.bytes, BUCKET_KEY_BYTES + layOut(bucket).end);
    return undefined;
  });
  out.length(byteLength);
  out.length(bytes);
  out.int64(buckets);
  yield* eachBucket(entry, (bucket) => writeBucket(out, entry, bucket));
}
