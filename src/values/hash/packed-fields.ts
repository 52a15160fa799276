// A small hash, inside its entry: a 2-byte count, then each field as
//
//   a byte that says whether a 6-byte deadline follows, the name and the value behind their lengths.
//
// Fields with a deadline come first, the earliest leading, and the rest in the order they were added. That is
// the order that Redis lists them in, and it makes the due ones a prefix.

import type { Block } from '../../base/block';
import { Slice } from '../../base/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Entry } from '../entry';
import { MAX_INLINE_BYTES } from '../entry-layout';
import { readSized, sizedBytes, sizedEquals, skipSized, writeSized } from '../sized-bytes';
import { type FieldRef, type FieldStore, NO_FIELD } from './field-store';

export const COUNT_BYTES = 2;
const DEADLINE_BYTES = 6;
const LOW_RANGE = 2 ** 32;
const MAX_FIELD_OVERHEAD = 1 + DEADLINE_BYTES + 3 + 3;

function prefixBytes(deadline: number): number {
  return deadline === NO_DEADLINE ? 1 : 1 + DEADLINE_BYTES;
}

function nameStart(block: Block, at: number): number {
  return at + 1 + block.getUint8(at);
}

function writePrefix(block: Block, at: number, deadline: number): number {
  block.setUint8(at, prefixBytes(deadline) - 1);
  if (deadline !== NO_DEADLINE) {
    block.setUint32(at + 1, deadline >>> 0, true);
    block.setUint16(at + 5, deadline / LOW_RANGE, true);
  }
  return at + prefixBytes(deadline);
}

/** A `FieldRef` here is an offset in the value. */
export class PackedFields implements FieldStore {
  constructor(private readonly entry: Entry) {}

  get size(): number {
    return this.entry.block.getUint16(this.entry.valueStart, true);
  }

  get soonest(): FieldRef {
    return this.size > 0 && this.deadlineAt(COUNT_BYTES) !== NO_DEADLINE ? COUNT_BYTES : NO_FIELD;
  }

  hasRoomFor(bytes: number): boolean {
    return this.entry.valueLength + bytes + MAX_FIELD_OVERHEAD <= MAX_INLINE_BYTES;
  }

  find(name: Slice): FieldRef {
    const { block, valueStart, valueLength } = this.entry;
    for (let at = valueStart + COUNT_BYTES; at < valueStart + valueLength; ) {
      const start = nameStart(block, at);
      if (sizedEquals(block, start, name)) return at - valueStart;
      at = skipSized(block, skipSized(block, start));
    }
    return NO_FIELD;
  }

  nameAt(field: FieldRef): Slice {
    const { block, valueStart } = this.entry;
    return readSized(block, nameStart(block, valueStart + field));
  }

  valueAt(field: FieldRef): Slice {
    const { block, valueStart } = this.entry;
    return readSized(block, skipSized(block, nameStart(block, valueStart + field)));
  }

  deadlineAt(field: FieldRef): number {
    const { block } = this.entry;
    const at = this.entry.valueStart + field;
    if (block.getUint8(at) === 0) return NO_DEADLINE;
    return block.getUint32(at + 1, true) + block.getUint16(at + 5, true) * LOW_RANGE;
  }

  put(found: FieldRef, name: Slice, value: Slice, deadline: number): void {
    const { entry } = this;
    const bytes = prefixBytes(deadline) + sizedBytes(name.length) + sizedBytes(value.length);
    const stays = found !== NO_FIELD && this.deadlineAt(found) === deadline;
    const at = stays
      ? entry.splice(found, this.after(found) - found, bytes)
      : this.makeRoom(found, deadline, bytes);
    writeSized(entry.block, writeSized(entry.block, writePrefix(entry.block, at, deadline), name), value);
  }

  setDeadline(field: FieldRef, deadline: number): void {
    const { entry } = this;
    const start = nameStart(entry.block, entry.valueStart + field);
    if (
      start === entry.valueStart + field + prefixBytes(deadline) &&
      this.placeFor(deadline, field) === this.after(field)
    ) {
      writePrefix(entry.block, entry.valueStart + field, deadline);
      return;
    }
    const body = entry.storage.hold(
      new Slice(entry.block, start, entry.valueStart + this.after(field) - start),
    );
    const at = this.makeRoom(field, deadline, prefixBytes(deadline) + body.length);
    body.copyTo(entry.block, writePrefix(entry.block, at, deadline));
  }

  remove(field: FieldRef): void {
    this.entry.splice(field, this.after(field) - field, 0);
    this.addToSize(-1);
  }

  countDue(time: number): number {
    let count = 0;
    const end = this.entry.valueLength;
    for (let field = COUNT_BYTES; field < end && this.deadlineAt(field) <= time; field = this.after(field))
      count++;
    return count;
  }

  outlasts(time: number): boolean {
    return this.countDue(time) < this.size;
  }

  scan(_cursor: number, _count: number, visit: (field: FieldRef) => void): number {
    const end = this.entry.valueLength;
    for (let field = COUNT_BYTES; field < end; field = this.after(field)) visit(field);
    return 0;
  }

  private after(field: FieldRef): FieldRef {
    const { block, valueStart } = this.entry;
    return skipSized(block, skipSized(block, nameStart(block, valueStart + field))) - valueStart;
  }

  /** Opens a gap where a field with this deadline belongs, in place of `old` if there is one. */
  private makeRoom(old: FieldRef, deadline: number, bytes: number): number {
    const { entry } = this;
    const target = this.placeFor(deadline, old);
    if (old === NO_FIELD) {
      this.addToSize(1);
      return entry.splice(target, 0, bytes);
    }
    const oldBytes = this.after(old) - old;
    if (target === old + oldBytes) return entry.splice(old, oldBytes, bytes);
    entry.splice(old, oldBytes, 0);
    return entry.splice(target > old ? target - oldBytes : target, 0, bytes);
  }

  private placeFor(deadline: number, ignored: FieldRef): FieldRef {
    const end = this.entry.valueLength;
    if (deadline === NO_DEADLINE) return end;
    let field = COUNT_BYTES;
    while (field < end && (field === ignored || this.deadlineAt(field) < deadline)) field = this.after(field);
    return field;
  }

  private addToSize(change: number): void {
    this.entry.block.setUint16(this.entry.valueStart, this.size + change, true);
  }
}
