/** A kind of change, and its keyspace notification. */
export interface KeyEvent {
  /** Empty if it has no notification. */
  readonly name: string;
  /** The letter of `notify-keyspace-events` that turns it on. */
  readonly classLetter: string;
  /** Whether it breaks a WATCH, ends a client's cached copy, and has blocked clients look again. */
  readonly isWatched: boolean;
}

export function keyEvent(name: string, classLetter: string): KeyEvent {
  return { name, classLetter, isWatched: true };
}

export function unwatchedEvent(name: string, classLetter: string): KeyEvent {
  return { name, classLetter, isWatched: false };
}

/** Those that any key can have. A type declares its own. */
export const Event = {
  Del: keyEvent('del', 'g'),
  Expire: keyEvent('expire', 'g'),
  Persist: keyEvent('persist', 'g'),
  RenameFrom: keyEvent('rename_from', 'g'),
  RenameTo: keyEvent('rename_to', 'g'),
  MoveFrom: keyEvent('move_from', 'g'),
  MoveTo: keyEvent('move_to', 'g'),
  CopyTo: keyEvent('copy_to', 'g'),
  Restore: keyEvent('restore', 'g'),
  Expired: keyEvent('expired', 'x'),
  Evicted: keyEvent('evicted', 'e'),
  New: unwatchedEvent('new', 'n'),
  Overwritten: unwatchedEvent('overwritten', 'o'),
  TypeChanged: unwatchedEvent('type_changed', 'c'),
  Keymiss: unwatchedEvent('keymiss', 'm'),
  Unnamed: keyEvent('', ''),
  /** It must be saved, but nobody is told of it, as with an XACK. */
  Bookkeeping: unwatchedEvent('', ''),
} as const;
