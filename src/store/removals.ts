import type { Slice } from '../base/bytes/slice';

/** Why a key, or a member of one, went. */
export enum Cause {
  /** Nothing went. */
  None,
  Expired,
  Evicted,
  Deleted,
  Overwritten,
  Renamed,
  Flushed,
}

/** Hears of every removal. Unlike a hook it is one plain call, since most writes make one. */
export interface RemovalWitness<Database> {
  /** The key or some of its members have gone, or both. */
  removed(db: Database, key: Slice, cause: Cause, isKeyGone: boolean): void;
  /** For a key that has just been looked up. */
  keyOverwritten(db: Database, key: Slice): void;
  /** Names a member that the next `removed` is about. */
  noteMember(name: Slice): void;
}
