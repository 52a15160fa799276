// The buckets of a large collection, by linear hashing: it grows and shrinks by one bucket at a time, so it never
// pauses, and a member costs about what it does in a small collection.
//
// With n buckets, the low bits of a member's hash pick its bucket, and one bit fewer if that gives n or more. Each
// collection stirs the hash with a salt of its own: members that arrive in the order of another's scan share their
// low bits, and would pile up.

import { copyBytes } from '../../base/bytes/block';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { type Handle, NULL, offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import { Entry, type EntryOwner, NO_OWNER } from '../entries/entry';
import { type SlotVisitor, visitHandleAt } from '../entries/slots';
import { countOf, nthDeadline, timedCountOf, visitLongParts } from './bucket';
import { mergeBuckets, splitBucket } from './regrouping';
import { Tournament } from './tournament';

/** What the entry's value holds. */
enum At {
  Size = 0,
  TimedCount = 4,
  BucketCount = 8,
  /** How many rows there is room for: a power of two. */
  Capacity = 12,
  /** The handle of the rows, each a bucket's handle. */
  Rows = 16,
  /** NULL until a member has a deadline. */
  Tournament = 20,
  Salt = 24,
  /** As a double: of all buckets' values together. */
  Bytes = 28,
  /** As a double: no deadline is later. */
  Latest = 36,
  /** 1 once a name or value has needed a slot of its own. */
  HasLongParts = 44,
  End = 48,
}

const ROW_BYTES = 4;
const FIRST_CAPACITY = 8;
/** A search reads a whole bucket, so the mean one is kept to a few cache lines. */
const MEAN_BUCKET_MEMBERS = 12;
const MEAN_BUCKET_BYTES = 384;
const MIN_MEAN_MEMBERS = 2;
/** Buckets are merged once there are this many times more than are wanted. */
const MAX_SPARSENESS = 2;
/** Deleting in scan order leaves the rest of the members in a few buckets, which must not grow without bound. */
const MAX_MERGED_BYTES = 4096;
/** A quarter of what an entry can hold. */
const MAX_BUCKET_BYTES = 16 * 1024;
/** One change splits a bucket for each so many members at most, so a new directory gets its buckets by degrees. */
const MEMBERS_PER_SPLIT = 32;
const MAX_MERGES_PER_CHANGE = 4;
const BUCKETS_PER_STEP = 128;
const BUCKETS_AHEAD = 16;

function maskFor(bucketCount: number): number {
  return (1 << (32 - Math.clz32(bucketCount - 1))) - 1;
}

export class Directory implements EntryOwner {
  /** Of the bucket that was opened last, which is the only one that may be written. */
  current = 0;

  constructor(private readonly entry: Entry) {}

  /** Turns an entry that is one bucket into a directory with that bucket. */
  static around(entry: Entry): Directory {
    const { storage, valueLength } = entry;
    const rows = storage.memory.allocate(FIRST_CAPACITY * ROW_BYTES);
    let bucket: Entry;
    try {
      bucket = Entry.allocatePart(storage, NO_OWNER, valueLength);
    } catch (error) {
      storage.memory.free(rows);
      throw error;
    }
    copyBytes(entry.block, entry.valueStart, bucket.block, bucket.valueStart, valueLength);
    const start = entry.resize(At.End);
    entry.block.bytes.fill(0, start, start + At.End);
    const directory = new Directory(entry);
    directory.write(At.BucketCount, 1);
    directory.write(At.Capacity, FIRST_CAPACITY);
    directory.write(At.Rows, rows);
    directory.write(At.Salt, storage.random.int32() | 1);
    directory.setRow(0, bucket.handle);
    directory.count(countOf(bucket), timedCountOf(bucket), valueLength);
    if (timedCountOf(bucket) > 0) directory.reschedule(bucket, nthDeadline(bucket, timedCountOf(bucket) - 1));
    return directory;
  }

  get size(): number {
    return this.read(At.Size);
  }

  get timedCount(): number {
    return this.read(At.TimedCount);
  }

  get bucketCount(): number {
    return this.read(At.BucketCount);
  }

  /** No member's deadline is later than this. */
  get latest(): number {
    return this.entry.block.getFloat64(this.entry.valueStart + At.Latest, true);
  }

  set latest(deadline: number) {
    this.entry.block.setFloat64(this.entry.valueStart + At.Latest, deadline, true);
  }

  get tournament(): Tournament | undefined {
    const handle = this.read(At.Tournament);
    return handle === NULL
      ? undefined
      : new Tournament(this.entry.storage.memory, handle, this.read(At.Capacity));
  }

  open(index: number): Entry {
    this.current = index;
    return Entry.openPart(this.entry.storage, this, this.rowAt(index));
  }

  indexFor(hash: number): number {
    return this.indexAt(this.stir(hash));
  }

  /** The bucket that a scan's cursor stands at. */
  indexAt(cursor: number): number {
    const { bucketCount } = this;
    const mask = maskFor(bucketCount);
    return (cursor & mask) < bucketCount ? cursor & mask : cursor & (mask >>> 1);
  }

  /** Counts from the high bit down, so that a split or a merge hides no member from a scan. 0 at the end. */
  cursorAfter(cursor: number): number {
    const { bucketCount } = this;
    const half = (maskFor(bucketCount) + 1) >>> 1;
    const index = this.indexAt(cursor);
    let bit = (index | half) < bucketCount ? half : half >>> 1;
    let next = index;
    for (; next & bit; bit >>>= 1) next ^= bit;
    return next | bit;
  }

  moved(bucket: Entry): void {
    this.setRow(this.current, bucket.handle);
  }

  scheduleMembers(): void {}

  noteLongPart(): void {
    this.write(At.HasLongParts, 1);
  }

  /** Adds to the totals. */
  count(members: number, timedMembers: number, bytes: number): void {
    const { block, valueStart } = this.entry;
    this.write(At.Size, this.size + members);
    this.write(At.TimedCount, this.timedCount + timedMembers);
    block.setFloat64(valueStart + At.Bytes, block.getFloat64(valueStart + At.Bytes, true) + bytes, true);
  }

  /** The current bucket's deadlines have changed. `added` is a new one among them, or NO_DEADLINE. */
  reschedule(bucket: Entry, added: number): void {
    if (added !== NO_DEADLINE && added > this.latest) this.latest = added;
    const tournament =
      this.tournament ?? Tournament.create(this.entry.storage.memory, this.read(At.Capacity));
    this.write(At.Tournament, tournament.handle);
    tournament.set(this.current, nthDeadline(bucket, 0));
  }

  /** After the current bucket was written. No open bucket is good after this, or after `shrink`. */
  grow(written: Entry): void {
    const index = this.current;
    // A scan shows which names share a bucket, so a client can send only those.
    if (written.valueLength > MAX_BUCKET_BYTES)
      while (this.open(index).valueLength > MAX_BUCKET_BYTES) this.split();
    for (let splits = 0; splits * MEMBERS_PER_SPLIT < this.size; splits++) {
      if (this.bucketCount >= this.wantedBuckets) return;
      this.split();
    }
  }

  shrink(): void {
    for (let merges = 0; merges < MAX_MERGES_PER_CHANGE; merges++) {
      if (this.bucketCount <= 1 + this.wantedBuckets * MAX_SPARSENESS || !this.merge()) return;
    }
  }

  /** For pass 0 and pass 1; see `ValueType.prefetch`. */
  prefetch(index: number, pass: number, prefetcher: Prefetcher): void {
    const rows = this.read(At.Rows);
    if (pass === 0) return prefetcher.add(rows, offsetOf(rows) + index * ROW_BYTES);
    const bucket = this.rowAt(index);
    prefetcher.addRun(bucket, offsetOf(bucket), this.entry.storage.memory.capacity(bucket));
  }

  /** For a walk that has come to this bucket: now and then, gets the next ones into the CPU's cache together. */
  prefetchAhead(index: number): void {
    if (index % BUCKETS_AHEAD !== 0) return;
    const { prefetcher } = this.entry.storage;
    const end = Math.min(this.bucketCount, index + BUCKETS_AHEAD);
    for (let next = index; next < end; next++) this.prefetch(next, 1, prefetcher);
    prefetcher.run();
  }

  visitSlots(cursor: number, visit: SlotVisitor): number {
    const { block, valueStart, storage } = this.entry;
    if (cursor === 0) {
      visitHandleAt(block, valueStart + At.Rows, visit);
      visitHandleAt(block, valueStart + At.Tournament, visit);
    }
    const rows = this.read(At.Rows);
    const end = Math.min(this.bucketCount, cursor + BUCKETS_PER_STEP);
    for (let index = cursor; index < end; index++) {
      visitHandleAt(storage.memory.block(rows), offsetOf(rows) + index * ROW_BYTES, visit);
      if (this.read(At.HasLongParts)) visitLongParts(this.open(index), visit);
    }
    return end < this.bucketCount ? end : 0;
  }

  private get wantedBuckets(): number {
    const { size, entry } = this;
    const bytes = entry.block.getFloat64(entry.valueStart + At.Bytes, true);
    return Math.max(size / MEAN_BUCKET_MEMBERS, Math.min(size / MIN_MEAN_MEMBERS, bytes / MEAN_BUCKET_BYTES));
  }

  private split(): void {
    const added = this.bucketCount;
    if (added === this.read(At.Capacity)) this.setCapacity(added * 2);
    const bit = 1 << (31 - Math.clz32(added));
    const old = this.open(added ^ bit);
    const [staying, leaving] = splitBucket(old, (hash) => (this.stir(hash) & bit) !== 0);
    this.count(0, 0, staying.valueLength + leaving.valueLength - old.valueLength);
    this.entry.storage.memory.free(old.handle);
    this.write(At.BucketCount, added + 1);
    this.install(added ^ bit, staying);
    this.install(added, leaving);
  }

  private merge(): boolean {
    const last = this.bucketCount - 1;
    const index = last ^ (1 << (31 - Math.clz32(last)));
    const [first, second] = [this.open(index), this.open(last)];
    const bytes = first.valueLength + second.valueLength;
    if (bytes > MAX_MERGED_BYTES && countOf(first) > 0 && countOf(second) > 0) return false;
    const merged = mergeBuckets(first, second);
    const { memory } = this.entry.storage;
    this.count(0, 0, merged.valueLength - bytes);
    memory.free(first.handle);
    memory.free(second.handle);
    this.write(At.BucketCount, last);
    this.install(index, merged);
    this.tournament?.set(last, NO_DEADLINE);
    const capacity = this.read(At.Capacity);
    if (capacity > FIRST_CAPACITY && last * 4 <= capacity) this.setCapacity(capacity >>> 1);
    return true;
  }

  private install(index: number, bucket: Entry): void {
    this.setRow(index, bucket.handle);
    this.tournament?.set(index, nthDeadline(bucket, 0));
  }

  private setCapacity(capacity: number): void {
    const { memory } = this.entry.storage;
    const old = this.tournament;
    const rows = memory.duplicate(this.read(At.Rows), capacity * ROW_BYTES, this.bucketCount * ROW_BYTES);
    try {
      if (old) this.write(At.Tournament, Tournament.create(memory, capacity, old).handle);
    } catch (error) {
      memory.free(rows);
      throw error;
    }
    if (old) memory.free(old.handle);
    memory.free(this.read(At.Rows));
    this.write(At.Rows, rows);
    this.write(At.Capacity, capacity);
  }

  private stir(hash: number): number {
    const product = Math.imul(hash, this.read(At.Salt));
    return product ^ (product >>> 16);
  }

  private rowAt(index: number): Handle {
    const rows = this.read(At.Rows);
    return this.entry.storage.memory.block(rows).getInt32(offsetOf(rows) + index * ROW_BYTES, true);
  }

  private setRow(index: number, bucket: Handle): void {
    const rows = this.read(At.Rows);
    this.entry.storage.memory.block(rows).setInt32(offsetOf(rows) + index * ROW_BYTES, bucket, true);
  }

  private read(at: At): number {
    return this.entry.block.getInt32(this.entry.valueStart + at, true);
  }

  private write(at: At, value: number): void {
    this.entry.block.setInt32(this.entry.valueStart + at, value, true);
  }
}
