import type { Slice } from '../../base/slice';

/** A field's place in its store, good until the store is next written. */
export type FieldRef = number;
export const NO_FIELD: FieldRef = 0;

/** The two ways to hold a hash's fields. Neither knows what time it is. */
export interface FieldStore {
  readonly size: number;
  /** The field with the earliest deadline, if any has one. */
  readonly soonest: FieldRef;
  find(name: Slice): FieldRef;
  nameAt(field: FieldRef): Slice;
  valueAt(field: FieldRef): Slice;
  deadlineAt(field: FieldRef): number;
  /** Adds a field, or replaces the one that was found under this name. */
  put(found: FieldRef, name: Slice, value: Slice, deadline: number): void;
  setDeadline(field: FieldRef, deadline: number): void;
  remove(field: FieldRef, name: Slice): void;
  countDue(time: number): number;
  /** Whether any field is not due by then. */
  outlasts(time: number): boolean;
  /** Visits about `count` fields, and returns the next cursor or 0. */
  scan(cursor: number, count: number, visit: (field: FieldRef) => void): number;
}
