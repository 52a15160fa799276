import type { Slice } from '../../base/slice';
import { DeadlineHeap, NO_DEADLINE, UNSCHEDULED } from '../../memory/deadline-heap';
import { offsetOf } from '../../memory/memory';
import type { LargeValue } from '../large-values';
import { MemberTable } from '../member-table';
import { readSized, sizedBytes, writeSized } from '../sized-bytes';
import type { Storage } from '../storage';
import { type FieldRef, type FieldStore, NO_FIELD } from './field-store';

const POSITION_BYTES = 4;

/** A large hash. A field is a record of its heap position, name and value; a `FieldRef` is its handle. */
export class FieldTable implements FieldStore, LargeValue {
  readonly members: MemberTable;
  private readonly deadlines: DeadlineHeap;

  constructor(private readonly storage: Storage) {
    this.members = new MemberTable(storage, POSITION_BYTES);
    this.deadlines = new DeadlineHeap(storage.memory, 0);
  }

  static copyOf(source: FieldStore, storage: Storage): FieldTable {
    const table = new FieldTable(storage);
    source.scan(0, Infinity, (field) => {
      table.put(NO_FIELD, source.nameAt(field), source.valueAt(field), source.deadlineAt(field));
    });
    return table;
  }

  get size(): number {
    return this.members.size;
  }

  get bytes(): number {
    return this.members.bytes + this.deadlines.bytes;
  }

  get soonest(): FieldRef {
    return this.deadlines.size > 0 ? this.deadlines.first : NO_FIELD;
  }

  find(name: Slice): FieldRef {
    return this.members.find(name);
  }

  nameAt(field: FieldRef): Slice {
    return this.members.name(field);
  }

  valueAt(field: FieldRef): Slice {
    return readSized(this.members.block(field), this.members.tailStart(field));
  }

  deadlineAt(field: FieldRef): number {
    return this.deadlines.deadlineOf(field);
  }

  put(found: FieldRef, name: Slice, value: Slice, deadline: number): void {
    const { members } = this;
    const tailBytes = sizedBytes(value.length);
    const field =
      found === NO_FIELD ? members.add(name, tailBytes) : members.resizeTail(found, name, tailBytes);
    if (found === NO_FIELD) members.block(field).setInt32(offsetOf(field), UNSCHEDULED, true);
    else if (field !== found) this.deadlines.moved(field);
    writeSized(members.block(field), members.tailStart(field), value);
    this.deadlines.set(field, deadline);
  }

  setDeadline(field: FieldRef, deadline: number): void {
    this.deadlines.set(field, deadline);
  }

  remove(field: FieldRef, name: Slice): void {
    this.deadlines.set(field, NO_DEADLINE);
    this.members.remove(field, name);
  }

  countDue(time: number): number {
    let count = 0;
    this.deadlines.forEachDue(time, () => count++);
    return count;
  }

  outlasts(time: number): boolean {
    return this.deadlines.size < this.size || this.deadlines.hasLaterThan(time);
  }

  scan(cursor: number, count: number, visit: (field: FieldRef) => void): number {
    return this.members.index.scan(cursor, count, visit);
  }

  clone(): FieldTable {
    return FieldTable.copyOf(this, this.storage);
  }

  compact(cursor: number): number {
    if (cursor === 0) this.deadlines.compact();
    return this.members.compact(cursor, (field) => this.deadlines.moved(field));
  }

  dismantle(count: number): boolean {
    this.deadlines.release();
    return this.members.dismantle(count);
  }
}
