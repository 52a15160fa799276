import type { Slice } from '../base/slice';
import type { Entry } from './entry';

export enum TypeCode {
  String,
  List,
  Set,
  SortedSet,
  Hash,
  Stream,
}

/** What TYPE replies, by code. */
export const TYPE_NAMES: readonly string[] = ['string', 'list', 'set', 'zset', 'hash', 'stream'];

/** An entry, seen as its type. It lives for one command. */
export interface Value {
  readonly entry: Entry;
  /** Redis's name for the nearest of its own encodings. */
  readonly encoding: string;
  /** Whether the key should go: true of any collection but a stream when it has no elements. */
  readonly isSpent: boolean;
}

export interface ValueType<View extends Value> {
  readonly code: TypeCode;
  /** A new, empty value is this many zero bytes, inline. */
  readonly emptyBytes: number;
  open(entry: Entry): View;
}

export interface TimedMember {
  readonly name: Slice;
  readonly value: Slice;
  readonly deadline: number;
}

/** A collection whose members have deadlines of their own. It hides those that are due until they are removed. */
export interface TimedCollection extends Value {
  /** Whether any member is not due. */
  readonly hasLive: boolean;
  /** The named member if it is due; with no name, the one that has been due longest. */
  dueMember(name?: Slice): TimedMember | undefined;
  removeDue(member: TimedMember): void;
}
