import type { Slice } from '../../base/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Entry } from '../entry';
import { Form } from '../entry-layout';
import { sample } from '../sampling';
import { type TimedCollection, type TimedMember, TypeCode, type ValueType } from '../value-type';
import { type FieldRef, type FieldStore, NO_FIELD } from './field-store';
import { FieldTable } from './field-table';
import { COUNT_BYTES, PackedFields } from './packed-fields';

/** Redis's limit, which falls in the year 4199. */
export const MAX_FIELD_DEADLINE = 2 ** 46 - 1;

export type FieldVisitor = (name: Slice, value: Slice, deadline: number) => void;

interface DueField extends TimedMember {
  readonly field: FieldRef;
}

/**
 * Fields, their values and their deadlines. Reads hide due fields; removing them is up to the keyspace, which
 * does so before a write names them. The entry's variant bit says that a field has had a deadline.
 */
export class Hash implements TimedCollection {
  private store: FieldStore;

  constructor(readonly entry: Entry) {
    this.store = entry.form === Form.Large ? (entry.large as FieldTable) : new PackedFields(entry);
  }

  get encoding(): string {
    if (this.entry.form === Form.Large) return 'hashtable';
    return this.entry.variant ? 'listpackex' : 'listpack';
  }

  /** Includes due fields. */
  get size(): number {
    return this.store.size;
  }

  get liveSize(): number {
    return this.entry.variant ? this.size - this.store.countDue(this.entry.storage.dueThrough) : this.size;
  }

  get hasLive(): boolean {
    return this.store.outlasts(this.entry.storage.dueThrough);
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  get earliestDeadline(): number {
    const field = this.store.soonest;
    return field === NO_FIELD ? NO_DEADLINE : this.store.deadlineAt(field);
  }

  get(name: Slice): Slice | undefined {
    const field = this.findLive(name);
    return field === NO_FIELD ? undefined : this.store.valueAt(field);
  }

  has(name: Slice): boolean {
    return this.findLive(name) !== NO_FIELD;
  }

  /** NO_DEADLINE for a field without one, and undefined for no field. */
  deadlineOf(name: Slice): number | undefined {
    const field = this.findLive(name);
    return field === NO_FIELD ? undefined : this.store.deadlineAt(field);
  }

  /** Returns whether the field is new. Neither slice may be of this hash. */
  set(name: Slice, value: Slice, deadline: number = NO_DEADLINE): boolean {
    let found = this.store.find(name);
    if (this.outgrows(name, value, found === NO_FIELD)) found = this.unpack().find(name);
    this.store.put(found, name, value, deadline);
    this.reschedule(deadline);
    return found === NO_FIELD;
  }

  /** Like `set`, but an existing field keeps its deadline. Passing what `get` has just given can save a search. */
  update(name: Slice, value: Slice, old?: Slice): void {
    if (old?.length === value.length && !this.outgrows(name, value, false))
      value.copyTo(old.block, old.start);
    else this.set(name, value, this.entry.variant ? this.deadlineOf(name) : NO_DEADLINE);
  }

  /** The field must exist. */
  setDeadline(name: Slice, deadline: number): void {
    if (this.store instanceof PackedFields && !this.store.hasRoomFor(0)) this.unpack();
    this.store.setDeadline(this.store.find(name), deadline);
    this.reschedule(deadline);
  }

  delete(name: Slice): boolean {
    const field = this.store.find(name);
    if (field !== NO_FIELD) this.remove(field, name);
    return field !== NO_FIELD;
  }

  forEach(visit: FieldVisitor): void {
    this.scan(0, Infinity, visit);
  }

  /** Visits about `count` fields, or all of a small hash, and returns the next cursor or 0. */
  scan(cursor: number, count: number, visit: FieldVisitor): number {
    return this.store.scan(cursor, count, (field) => {
      if (!this.isDue(field)) this.show(field, visit);
    });
  }

  /** Like `scan`, but with the due fields. */
  scanStored(cursor: number, count: number, visit: FieldVisitor): number {
    return this.store.scan(cursor, count, (field) => this.show(field, visit));
  }

  /** See `sample`. There must be a field that is not due. */
  sample(count: number, visit: FieldVisitor): void {
    const { store, liveSize } = this;
    const { random } = this.entry.storage;
    const list = (): FieldRef[] => {
      const fields: FieldRef[] = [];
      store.scan(0, Infinity, (field) => this.isDue(field) || fields.push(field));
      return fields;
    };
    const canDraw = store instanceof FieldTable && liveSize === store.size;
    const draw = canDraw ? (): FieldRef => store.members.index.random(random) : undefined;
    sample({ size: liveSize, list, draw }, count, random, (field) => this.show(field, visit));
  }

  dueMember(name?: Slice): DueField | undefined {
    const { store } = this;
    const field = name ? store.find(name) : store.soonest;
    if (field === NO_FIELD || !this.isDue(field)) return undefined;
    return {
      field,
      name: store.nameAt(field),
      value: store.valueAt(field),
      deadline: store.deadlineAt(field),
    };
  }

  removeDue({ field, name }: DueField): void {
    this.remove(field, name);
  }

  private show(field: FieldRef, visit: FieldVisitor): void {
    const { store } = this;
    visit(
      store.nameAt(field),
      store.valueAt(field),
      this.entry.variant ? store.deadlineAt(field) : NO_DEADLINE,
    );
  }

  private remove(field: FieldRef, name: Slice): void {
    this.store.remove(field, name);
    this.reschedule(NO_DEADLINE);
  }

  private findLive(name: Slice): FieldRef {
    const field = this.store.find(name);
    return field !== NO_FIELD && this.isDue(field) ? NO_FIELD : field;
  }

  private isDue(field: FieldRef): boolean {
    return this.entry.variant && this.store.deadlineAt(field) <= this.entry.storage.dueThrough;
  }

  private outgrows(name: Slice, value: Slice, isNew: boolean): boolean {
    if (!(this.store instanceof PackedFields)) return false;
    const { hashFields, hashValueBytes } = this.entry.storage.limits;
    return (
      (isNew && this.store.size >= hashFields) ||
      Math.max(name.length, value.length) > hashValueBytes ||
      !this.store.hasRoomFor(name.length + value.length)
    );
  }

  private unpack(): FieldTable {
    const table = FieldTable.copyOf(this.store, this.entry.storage);
    this.entry.becomeLarge(table);
    this.store = table;
    return table;
  }

  private reschedule(newDeadline: number): void {
    const { entry } = this;
    if (newDeadline !== NO_DEADLINE) entry.variant = true;
    if (entry.variant) entry.owner.scheduleMembers(entry, this.earliestDeadline);
  }
}

export const HASH: ValueType<Hash> = {
  code: TypeCode.Hash,
  emptyBytes: COUNT_BYTES,
  open: (entry) => new Hash(entry),
};
