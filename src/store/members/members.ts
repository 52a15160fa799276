// Distinct names, each with a value and perhaps a deadline: what hashes and sets are made of, and the one place
// where members' deadlines are kept.
//
// A small collection is one bucket, in its entry. A large one is a directory of such buckets. Reads hide members
// that are due; removing them is up to the keyspace, which does so before a write names them.

import { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { VISIT_EFFORT } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../entries/entry';
import { FIRST_TYPE_FLAG, MAX_INLINE_BYTES, OWNS_SLOTS } from '../entries/entry-layout';
import type { SlotVisitor } from '../entries/slots';
import type { DeadlineBranch, MemberDeadlines, TimedCollection, TimedMember } from '../entries/value-type';
import {
  append,
  countDue,
  countOf,
  DEADLINE_BYTES,
  deadlineAt,
  find,
  NOWHERE,
  nthDeadline,
  nthSpot,
  recordAt,
  recordsStart,
  remove,
  replaceValue,
  type Spot,
  setDeadline,
  timedCountOf,
  visitLongParts,
} from './bucket';
import { deadlineOrderOf } from './deadline-order';
import { Directory } from './directory';
import { LONG, MAX_RECORD_BYTES, nameAt, recordEnd, valueAt } from './record';

export { EMPTY_BUCKET_BYTES as EMPTY_MEMBERS_BYTES } from './bucket';

export const NO_VALUE: Slice = Slice.empty();

/** The entry is a directory. */
const SPLIT = FIRST_TYPE_FLAG;
/** The order in which members were added need not be kept. */
const UNORDERED = FIRST_TYPE_FLAG << 1;
/** A member has had a deadline. */
const WAS_TIMED = FIRST_TYPE_FLAG << 2;
/** For the type's own use. */
export const SPARE_FLAG: number = FIRST_TYPE_FLAG << 3;

/** Beyond either, hashing a name and following a row cost less than a search of the one bucket. */
const MAX_UNSPLIT_MEMBERS = 64;
const MAX_UNSPLIT_BYTES = 4096;
const MAX_ORDERED_BYTES = MAX_INLINE_BYTES - MAX_RECORD_BYTES - DEADLINE_BYTES;

/** The slices last until the collection is next written. */
export type MemberVisitor = (name: Slice, value: Slice, deadline: number) => void;

interface DueMember extends TimedMember {
  readonly spot: Spot;
}

/** No slice that it is given may be of the same collection. */
export class Members implements TimedCollection {
  directory: Directory | undefined;
  /** The one that was searched last, which a `Spot` is in. */
  bucket: Entry;

  constructor(readonly entry: Entry) {
    this.directory = entry.flags & SPLIT ? new Directory(entry) : undefined;
    this.bucket = entry;
  }

  /** Includes those that are due. */
  get size(): number {
    return this.directory ? this.directory.size : countOf(this.entry);
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  get encoding(): string {
    if (!this.keepsOrder) return 'hashtable';
    return this.wasTimed ? 'listpackex' : 'listpack';
  }

  get keepsOrder(): boolean {
    return (this.entry.flags & UNORDERED) === 0;
  }

  get wasTimed(): boolean {
    return (this.entry.flags & WAS_TIMED) !== 0;
  }

  get earliestDeadline(): number {
    return this.directory ? (this.directory.tournament?.earliest ?? NO_DEADLINE) : nthDeadline(this.entry, 0);
  }

  get timed(): MemberDeadlines {
    return this;
  }

  get deadlineOrder(): DeadlineBranch {
    return deadlineOrderOf(this.entry, this.directory);
  }

  get liveSize(): number {
    const { directory, entry } = this;
    const { dueThrough, memory } = entry.storage;
    if (!directory) return countOf(entry) - countDue(entry, dueThrough);
    let size = directory.size;
    directory.tournament?.forEachDue(dueThrough, (index) => {
      size -= countDue(directory.open(index), dueThrough);
      memory.spend(VISIT_EFFORT);
    });
    return size;
  }

  get hasLive(): boolean {
    const { directory } = this;
    if (!directory) return this.liveSize > 0;
    const { dueThrough } = this.entry.storage;
    if (directory.timedCount < directory.size) return true;
    for (let index = 0; directory.latest > dueThrough && index < directory.bucketCount; index++) {
      const bucket = directory.open(index);
      if (countDue(bucket, dueThrough) < countOf(bucket)) return true;
    }
    directory.latest = Math.min(directory.latest, dueThrough);
    return false;
  }

  /** For good. */
  giveUpOrder(): void {
    this.entry.flags |= UNORDERED;
  }

  /** Whether or not it is due. */
  find(name: Slice): Spot {
    return find(this.openBucketFor(name), name);
  }

  findLive(name: Slice): Spot {
    const spot = this.find(name);
    return spot !== NOWHERE && this.deadlineAt(spot) <= this.entry.storage.dueThrough ? NOWHERE : spot;
  }

  has(name: Slice): boolean {
    return this.findLive(name) !== NOWHERE;
  }

  get(name: Slice): Slice | undefined {
    const spot = this.findLive(name);
    return spot === NOWHERE ? undefined : this.valueAt(spot);
  }

  /** NO_DEADLINE for a member without one, and undefined for no member. */
  deadlineOf(name: Slice): number | undefined {
    const spot = this.findLive(name);
    return spot === NOWHERE ? undefined : this.deadlineAt(spot);
  }

  nameAt(spot: Spot): Slice {
    return nameAt(this.entry.storage.memory, this.bucket.block, recordAt(this.bucket, spot));
  }

  valueAt(spot: Spot): Slice {
    return valueAt(this.entry.storage.memory, this.bucket.block, recordAt(this.bucket, spot));
  }

  deadlineAt(spot: Spot): number {
    return deadlineAt(this.bucket, spot);
  }

  /** Adds a member, or gives it another value and deadline. `spot` is what `find` has just given for the name. */
  put(spot: Spot, name: Slice, value: Slice, deadline: number): void {
    const { bucket } = this;
    const bytesBefore = bucket.valueLength;
    if (name.length >= LONG || value.length >= LONG) this.noteLongPart();
    let placed = spot;
    if (spot === NOWHERE) placed = append(bucket, name, value);
    else replaceValue(bucket, spot, value);
    this.directory?.count(spot === NOWHERE ? 1 : 0, 0, bucket.valueLength - bytesBefore);
    try {
      if (deadlineAt(bucket, placed) !== deadline) this.retime(placed, deadline);
    } catch (error) {
      // A member that was meant to expire must not stay for good.
      if (spot === NOWHERE) this.remove(placed);
      throw error;
    }
    this.splitIfFull();
  }

  /** The name must not be there. */
  addNew(name: Slice, value: Slice): void {
    this.openBucketFor(name);
    this.put(NOWHERE, name, value, NO_DEADLINE);
  }

  /** The member must exist. */
  setDeadline(name: Slice, deadline: number): void {
    this.retime(this.find(name), deadline);
    this.splitIfFull();
  }

  /** Whether or not it is due. */
  delete(name: Slice): boolean {
    const spot = this.find(name);
    if (spot !== NOWHERE) this.remove(spot);
    return spot !== NOWHERE;
  }

  remove(spot: Spot): void {
    const { bucket, directory } = this;
    const bytesBefore = bucket.valueLength;
    const isTimed = deadlineAt(bucket, spot) !== NO_DEADLINE;
    remove(bucket, spot);
    directory?.count(-1, isTimed ? -1 : 0, bucket.valueLength - bytesBefore);
    if (isTimed) this.reschedule(NO_DEADLINE);
    directory?.shrink();
  }

  dueMember(name?: Slice): DueMember | undefined {
    const spot = name ? this.find(name) : this.findEarliest();
    const deadline = spot === NOWHERE ? NO_DEADLINE : this.deadlineAt(spot);
    if (deadline > this.entry.storage.dueThrough) return undefined;
    return { spot, name: this.nameAt(spot), value: this.valueAt(spot), deadline };
  }

  removeDue({ spot }: DueMember): void {
    this.remove(spot);
  }

  forEachTimed(visit: (name: Slice, deadline: number) => void): void {
    this.walk(0, Infinity, (name, _, deadline) => {
      if (deadline !== NO_DEADLINE) visit(name, deadline);
    });
  }

  /** Leaves out those that are due. */
  forEach(visit: MemberVisitor): void {
    this.walk(0, Infinity, visit, this.entry.storage.dueThrough);
  }

  /**
   * Visits at least `count` members in the order of their memory, but for those due by `hiddenThrough`, and returns
   * the next cursor or 0. The collection must not change between calls.
   */
  walk(cursor: number, count: number, visit: MemberVisitor, hiddenThrough: number = -Infinity): number {
    const { directory } = this;
    if (!directory) {
      visitBucket(this.entry, hiddenThrough, visit);
      return 0;
    }
    let index = cursor;
    for (let left = count; left > 0 && index < directory.bucketCount; index++) {
      directory.prefetchAhead(index);
      left -= visitBucket(directory.open(index), hiddenThrough, visit);
    }
    return index < directory.bucketCount ? index : 0;
  }

  /** One step of HSCAN or SSCAN: at least `count` members unless they end first. Returns the next cursor, or 0. */
  scan(cursor: number, count: number, visit: MemberVisitor): number {
    const { directory } = this;
    const { dueThrough } = this.entry.storage;
    if (!directory) return this.walk(0, count, visit, dueThrough);
    let next = cursor;
    let left = count;
    do {
      left -= visitBucket(directory.open(directory.indexAt(next)), dueThrough, visit);
      next = directory.cursorAfter(next);
    } while (left > 0 && next !== 0);
    return next;
  }

  private openBucketFor(name: Slice): Entry {
    const { directory } = this;
    if (directory) this.bucket = directory.open(directory.indexFor(this.entry.storage.hasher.of(name)));
    return this.bucket;
  }

  private noteLongPart(): void {
    this.entry.flags |= OWNS_SLOTS;
    this.directory?.noteLongPart();
  }

  private findEarliest(): Spot {
    const { directory } = this;
    if (directory) this.bucket = directory.open(directory.tournament?.earliestBucket ?? 0);
    return timedCountOf(this.bucket) > 0 ? nthSpot(this.bucket, 0) : NOWHERE;
  }

  /** If memory runs out, nothing has changed. */
  private retime(spot: Spot, deadline: number): void {
    const { bucket, entry } = this;
    const timedBefore = timedCountOf(bucket);
    const isFirst = timedBefore === 0 && this.earliestDeadline === NO_DEADLINE;
    // The first deadline takes memory for its schedule, which had better fail before it is stored.
    if (isFirst) {
      this.directory?.reschedule(bucket, NO_DEADLINE);
      entry.owner.scheduleMembers(entry, deadline);
    }
    try {
      setDeadline(bucket, spot, deadline, this.keepsOrder);
    } catch (error) {
      if (isFirst) entry.owner.scheduleMembers(entry, NO_DEADLINE);
      throw error;
    }
    const change = timedCountOf(bucket) - timedBefore;
    this.directory?.count(0, change, change * DEADLINE_BYTES);
    this.reschedule(deadline);
  }

  private reschedule(added: number): void {
    const { entry } = this;
    this.directory?.reschedule(this.bucket, added);
    if (added !== NO_DEADLINE) entry.flags |= WAS_TIMED;
    if (this.wasTimed) entry.owner.scheduleMembers(entry, this.earliestDeadline);
  }

  private splitIfFull(): void {
    const { entry } = this;
    if (!this.directory) {
      const { valueLength } = entry;
      const isSmall = valueLength <= MAX_UNSPLIT_BYTES && countOf(entry) <= MAX_UNSPLIT_MEMBERS;
      if (isSmall || (this.keepsOrder && valueLength <= MAX_ORDERED_BYTES)) return;
      this.directory = Directory.around(entry);
      if (entry.flags & OWNS_SLOTS) this.directory.noteLongPart();
      entry.flags |= SPLIT | UNORDERED | OWNS_SLOTS;
      this.bucket = this.directory.open(0);
    }
    this.directory.grow(this.bucket);
  }
}

/** Returns how many members the bucket has, hidden ones too. */
function visitBucket(bucket: Entry, hiddenThrough: number, visit: MemberVisitor): number {
  const { block, storage } = bucket;
  const count = countOf(bucket);
  for (let index = 0, at = recordsStart(bucket); index < count; index++, at = recordEnd(block, at)) {
    const deadline = nthDeadline(bucket, index);
    if (deadline <= hiddenThrough) continue;
    visit(nameAt(storage.memory, block, at), valueAt(storage.memory, block, at), deadline);
  }
  return count;
}

/** See `ValueType.visitSlots`. */
export function visitMemberSlots(entry: Entry, cursor: number, visit: SlotVisitor): number {
  if (entry.flags & SPLIT) return new Directory(entry).visitSlots(cursor, visit);
  visitLongParts(entry, visit);
  return 0;
}

/** See `ValueType.prefetch`. */
export function prefetchMember(
  entry: Entry,
  name: Slice | undefined,
  pass: number,
  prefetcher: Prefetcher,
): boolean {
  if (!(entry.flags & SPLIT) || !name) return false;
  const directory = new Directory(entry);
  directory.prefetch(directory.indexFor(entry.storage.hasher.of(name)), pass, prefetcher);
  return pass === 0;
}
