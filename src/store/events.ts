import { Cause } from './removals';

/** A kind of change, and its keyspace notification. */
export interface KeyEvent {
  /** Empty if it has no notification. */
  readonly name: string;
  /** The letter of `notify-keyspace-events` that turns it on. */
  readonly classLetter: string;
  /** Whether it breaks a WATCH, ends a client's cached copy, and has blocked clients look again. */
  readonly isWatched: boolean;
  /** Why something went, if the event says that: the key itself, or members of a hash, a set or a sorted set. */
  readonly cause: Cause;
  readonly removesKey: boolean;
}

export interface MemberRemoval extends KeyEvent {
  readonly cause: Cause.Deleted;
}

export function keyEvent(name: string, classLetter: string): KeyEvent {
  return { name, classLetter, isWatched: true, cause: Cause.None, removesKey: false };
}

export function memberRemoval(name: string, classLetter: string): MemberRemoval {
  return { name, classLetter, isWatched: true, cause: Cause.Deleted, removesKey: false };
}

function keyRemoval(name: string, classLetter: string, cause: Cause): KeyEvent {
  return { name, classLetter, isWatched: true, cause, removesKey: true };
}

export function unwatchedEvent(name: string, classLetter: string): KeyEvent {
  return { name, classLetter, isWatched: false, cause: Cause.None, removesKey: false };
}

/** Those that any key can have. A type declares its own. */
export const Event = {
  Del: keyRemoval('del', 'g', Cause.Deleted),
  Expire: keyEvent('expire', 'g'),
  Persist: keyEvent('persist', 'g'),
  RenameFrom: keyRemoval('rename_from', 'g', Cause.Renamed),
  RenameTo: keyEvent('rename_to', 'g'),
  MoveFrom: keyRemoval('move_from', 'g', Cause.Renamed),
  MoveTo: keyEvent('move_to', 'g'),
  CopyTo: keyEvent('copy_to', 'g'),
  Restore: keyEvent('restore', 'g'),
  Expired: keyRemoval('expired', 'x', Cause.Expired),
  Evicted: keyRemoval('evicted', 'e', Cause.Evicted),
  New: unwatchedEvent('new', 'n'),
  Overwritten: unwatchedEvent('overwritten', 'o'),
  TypeChanged: unwatchedEvent('type_changed', 'c'),
  Keymiss: unwatchedEvent('keymiss', 'm'),
  Unnamed: keyEvent('', ''),
  /** It must be saved, but nobody is told of it, as with an XACK. */
  Bookkeeping: unwatchedEvent('', ''),
} as const;
