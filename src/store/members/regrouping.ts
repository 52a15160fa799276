// Splitting a bucket in two, and merging two into one. Both keep the order of deadlines.

import { copyBytes } from '../../base/bytes/block';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { Entry, NO_OWNER } from '../entries/entry';
import {
  countOf,
  DEADLINE_BYTES,
  deadlinePlace,
  EMPTY_BUCKET_BYTES,
  nthDeadline,
  recordsStart,
  setCounts,
} from './bucket';
import { hashOf, recordEnd } from './record';

/** Goes through a bucket's members in order. */
class Reader {
  index = 0;
  at: number;

  constructor(readonly bucket: Entry) {
    this.at = recordsStart(bucket);
  }

  get isDone(): boolean {
    return this.index === countOf(this.bucket);
  }

  get deadline(): number {
    return nthDeadline(this.bucket, this.index);
  }

  /** Returns the bytes of the record that it has passed. */
  skip(): number {
    const start = this.at;
    this.at = recordEnd(this.bucket.block, start);
    this.index++;
    return this.at - start;
  }
}

/** A new bucket: first told of each member that it will hold, then given them in order. */
class Builder {
  private count = 0;
  private timedCount = 0;
  private bytes = EMPTY_BUCKET_BYTES;
  private filled = 0;
  private at = 0;

  expect(reader: Reader): void {
    const isTimed = reader.deadline !== NO_DEADLINE;
    this.count++;
    if (isTimed) this.timedCount++;
    this.bytes += reader.skip() + (isTimed ? DEADLINE_BYTES : 0);
  }

  allocate({ storage }: Entry): Entry {
    const bucket = Entry.allocatePart(storage, NO_OWNER, this.bytes);
    setCounts(bucket, this.count, this.timedCount);
    this.at = recordsStart(bucket);
    return bucket;
  }

  take(reader: Reader, bucket: Entry): void {
    const { at } = reader;
    if (this.filled < this.timedCount)
      bucket.block.setFloat64(deadlinePlace(bucket, this.filled), reader.deadline, true);
    this.filled++;
    const bytes = reader.skip();
    copyBytes(reader.bucket.block, at, bucket.block, this.at, bytes);
    this.at += bytes;
  }
}

/** Two new buckets: with the members whose hash fails the test, and with those whose hash passes. */
export function splitBucket(bucket: Entry, goesSecond: (hash: number) => boolean): [Entry, Entry] {
  const builders = [new Builder(), new Builder()];
  const sides: number[] = [];
  for (const reader = new Reader(bucket); !reader.isDone; ) {
    const side = goesSecond(hashOf(bucket.storage, bucket.block, reader.at)) ? 1 : 0;
    sides.push(side);
    builders[side].expect(reader);
  }
  const first = builders[0].allocate(bucket);
  let halves: [Entry, Entry];
  try {
    halves = [first, builders[1].allocate(bucket)];
  } catch (error) {
    bucket.storage.memory.free(first.handle);
    throw error;
  }
  const reader = new Reader(bucket);
  for (const side of sides) builders[side].take(reader, halves[side]);
  return halves;
}

/** A new bucket with the members of both. */
export function mergeBuckets(first: Entry, second: Entry): Entry {
  const builder = new Builder();
  for (const reader = new Reader(first); !reader.isDone; ) builder.expect(reader);
  for (const reader = new Reader(second); !reader.isDone; ) builder.expect(reader);
  const merged = builder.allocate(first);
  const a = new Reader(first);
  const b = new Reader(second);
  while (!a.isDone || !b.isDone)
    builder.take(b.isDone || (!a.isDone && a.deadline <= b.deadline) ? a : b, merged);
  return merged;
}
