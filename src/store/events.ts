/** A keyspace notification. */
export interface KeyEvent {
  readonly name: string;
  /** The letter of `notify-keyspace-events` that turns it on. */
  readonly classLetter: string;
}

export function keyEvent(name: string, classLetter: string): KeyEvent {
  return { name, classLetter };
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
  New: keyEvent('new', 'n'),
  Keymiss: keyEvent('keymiss', 'm'),
} as const;
