// Members packed into one entry's value:
//
//   2 bytes      how many there are
//   2 bytes      how many of them have a deadline
//   8 bytes      each of those deadlines, the earliest first
//   the records  those with a deadline first, in the same order; then the rest, in the order that they were added
//
// That is the order in which Redis lists a small hash, and it makes the due members a prefix.

import { copyBytes, equalBytes, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { NULL } from '../../memory/memory';
import type { Entry } from '../entries/entry';
import type { SlotVisitor } from '../entries/slots';
import {
  hashOf,
  LONG,
  nameAt,
  nameSlotOf,
  RECORD_HEADER_BYTES,
  recordBytes,
  recordEnd,
  setAside,
  valueBytes,
  valueSlotOf,
  valueStartOf,
  visitStubs,
  writeName,
  writeValue,
} from './record';

export const EMPTY_BUCKET_BYTES = 4;
export const DEADLINE_BYTES = 8;
const TIMED_COUNT_AT = 2;

/** A record's index above its offset in the value. It is good until the bucket is next written. */
export type Spot = number;
export const NOWHERE: Spot = -1;
const OFFSET_BITS = 16;
const OFFSET_MASK = (1 << OFFSET_BITS) - 1;

export function spotOf(bucket: Entry, index: number, at: number): Spot {
  return (index << OFFSET_BITS) | (at - bucket.valueStart);
}

/** Where the record is in the bucket's block. */
export function recordAt(bucket: Entry, spot: Spot): number {
  return bucket.valueStart + (spot & OFFSET_MASK);
}

export function countOf({ block, valueStart }: Entry): number {
  return block.getUint16(valueStart, true);
}

export function timedCountOf({ block, valueStart }: Entry): number {
  return block.getUint16(valueStart + TIMED_COUNT_AT, true);
}

export function setCounts({ block, valueStart }: Entry, count: number, timedCount: number): void {
  block.setInt32(valueStart, count | (timedCount << 16), true);
}

/** Where the deadline of the member with this index is, or would be, in the block. */
export function deadlinePlace({ valueStart }: Entry, index: number): number {
  return valueStart + EMPTY_BUCKET_BYTES + index * DEADLINE_BYTES;
}

export function recordsStart(bucket: Entry): number {
  return deadlinePlace(bucket, timedCountOf(bucket));
}

export function nthDeadline(bucket: Entry, index: number): number {
  return index < timedCountOf(bucket)
    ? bucket.block.getFloat64(deadlinePlace(bucket, index), true)
    : NO_DEADLINE;
}

export function deadlineAt(bucket: Entry, spot: Spot): number {
  return nthDeadline(bucket, spot >>> OFFSET_BITS);
}

export function countDue(bucket: Entry, time: number): number {
  let count = 0;
  while (nthDeadline(bucket, count) <= time) count++;
  return count;
}

export function nthSpot(bucket: Entry, index: number): Spot {
  let at = recordsStart(bucket);
  for (let i = 0; i < index; i++) at = recordEnd(bucket.block, at);
  return spotOf(bucket, index, at);
}

export function spotAfter(bucket: Entry, spot: Spot): Spot {
  return spotOf(bucket, (spot >>> OFFSET_BITS) + 1, recordEnd(bucket.block, recordAt(bucket, spot)));
}

export function find(bucket: Entry, name: Slice): Spot {
  const { length } = name;
  if (length >= LONG) return findLong(bucket, name);
  const { block } = bucket;
  const count = countOf(bucket);
  for (let index = 0, at = recordsStart(bucket); index < count; index++) {
    const lengths = block.getUint16(at, true);
    if (
      (lengths & LONG) === length &&
      equalBytes(name.block, name.start, block, at + RECORD_HEADER_BYTES, length)
    ) {
      return spotOf(bucket, index, at);
    }
    at += recordBytes(lengths & LONG, lengths >>> 8);
  }
  return NOWHERE;
}

function findLong(bucket: Entry, name: Slice): Spot {
  const { block, storage } = bucket;
  const count = countOf(bucket);
  for (let index = 0, at = recordsStart(bucket); index < count; index++, at = recordEnd(block, at)) {
    const mayMatch = block.getUint8(at) === LONG && hashOf(storage, block, at) === storage.hasher.of(name);
    if (mayMatch && nameAt(storage.memory, block, at).equals(name)) return spotOf(bucket, index, at);
  }
  return NOWHERE;
}

/** Adds a member with no deadline. If memory runs out, nothing has changed. */
export function append(bucket: Entry, name: Slice, value: Slice): Spot {
  const { storage } = bucket;
  let nameSlot = NULL;
  let valueSlot = NULL;
  let at: number;
  try {
    nameSlot = setAside(storage.memory, name);
    valueSlot = setAside(storage.memory, value);
    at = bucket.splice(bucket.valueLength, 0, recordBytes(name.length, value.length));
  } catch (error) {
    storage.memory.freeIfAny(nameSlot);
    storage.memory.freeIfAny(valueSlot);
    throw error;
  }
  writeName(storage, bucket.block, at, name, nameSlot);
  writeValue(bucket.block, at, value, valueSlot);
  const count = countOf(bucket);
  setCounts(bucket, count + 1, timedCountOf(bucket));
  return spotOf(bucket, count, at);
}

/** The spot stays good. If memory runs out, nothing has changed. */
export function replaceValue(bucket: Entry, spot: Spot, value: Slice): void {
  const { block, storage } = bucket;
  const at = recordAt(bucket, spot);
  const oldSlot = valueSlotOf(block, at);
  const slot = setAside(storage.memory, value);
  const oldBytes = valueBytes(block.getUint8(at + 1));
  try {
    bucket.splice(valueStartOf(block, at) - bucket.valueStart, oldBytes, valueBytes(value.length));
  } catch (error) {
    storage.memory.freeIfAny(slot);
    throw error;
  }
  writeValue(bucket.block, recordAt(bucket, spot), value, slot);
  storage.memory.freeIfAny(oldSlot);
}

export function remove(bucket: Entry, spot: Spot): void {
  const { block, storage } = bucket;
  const at = recordAt(bucket, spot);
  storage.memory.freeIfAny(nameSlotOf(block, at));
  storage.memory.freeIfAny(valueSlotOf(block, at));
  const index = spot >>> OFFSET_BITS;
  const timedCount = timedCountOf(bucket);
  const bytes = recordEnd(block, at) - at;
  if (index < timedCount) {
    // What lies between the deadline and the record closes up first, so that one splice takes out both.
    const place = deadlinePlace(bucket, index);
    moveBytes(block, place + DEADLINE_BYTES, place, at - place - DEADLINE_BYTES);
    bucket.splice(at - DEADLINE_BYTES - bucket.valueStart, bytes + DEADLINE_BYTES, 0);
  } else {
    bucket.splice(at - bucket.valueStart, bytes, 0);
  }
  setCounts(bucket, countOf(bucket) - 1, index < timedCount ? timedCount - 1 : timedCount);
}

/** A member that loses its deadline goes to the end if the bucket `keepsOrder`, and otherwise no further than it must. */
export function setDeadline(bucket: Entry, spot: Spot, deadline: number, keepsOrder: boolean): void {
  const index = spot >>> OFFSET_BITS;
  const timedCount = timedCountOf(bucket);
  if (deadline === NO_DEADLINE) {
    if (index >= timedCount) return;
    moveRecord(bucket, spot, (keepsOrder ? countOf(bucket) : timedCount) - 1);
    bucket.splice(deadlinePlace(bucket, index) - bucket.valueStart, DEADLINE_BYTES, 0);
    return setCounts(bucket, countOf(bucket), timedCount - 1);
  }
  if (index >= timedCount) {
    bucket.splice(deadlinePlace(bucket, timedCount) - bucket.valueStart, 0, DEADLINE_BYTES);
    setCounts(bucket, countOf(bucket), timedCount + 1);
  }
  const rank = placeDeadline(bucket, Math.min(index, timedCount), deadline);
  moveRecord(bucket, index >= timedCount ? spot + DEADLINE_BYTES : spot, rank);
}

/** Moves a free place among the deadlines to where this one belongs, before its equals, and returns that index. */
function placeDeadline(bucket: Entry, free: number, deadline: number): number {
  const { block } = bucket;
  let index = free;
  for (; index > 0 && nthDeadline(bucket, index - 1) >= deadline; index--) {
    block.setFloat64(deadlinePlace(bucket, index), nthDeadline(bucket, index - 1), true);
  }
  for (; nthDeadline(bucket, index + 1) < deadline; index++) {
    block.setFloat64(deadlinePlace(bucket, index), nthDeadline(bucket, index + 1), true);
  }
  block.setFloat64(deadlinePlace(bucket, index), deadline, true);
  return index;
}

function moveRecord(bucket: Entry, spot: Spot, toIndex: number): void {
  if (toIndex === spot >>> OFFSET_BITS) return;
  const { block, storage } = bucket;
  const from = recordAt(bucket, spot);
  const bytes = recordEnd(block, from) - from;
  const other = recordAt(bucket, nthSpot(bucket, toIndex));
  const to = other < from ? other : recordEnd(block, other) - bytes;
  const held = storage.scratch(bytes);
  copyBytes(block, from, held, 0, bytes);
  if (to < from) moveBytes(block, to, to + bytes, from - to);
  else moveBytes(block, from + bytes, from, to - from);
  copyBytes(held, 0, block, to, bytes);
}

export function visitLongParts(bucket: Entry, visit: SlotVisitor): void {
  const { block, valueEnd } = bucket;
  for (let at = recordsStart(bucket); at < valueEnd; at = recordEnd(block, at)) visitStubs(block, at, visit);
}
