import type { Slice } from '../base/bytes/slice';
import { Hook } from '../base/hook';
import type { Int64 } from '../base/numbers/int64';
import type { Entry } from './entries/entry';
import type { TimedMember } from './entries/value-type';
import type { KeyEvent } from './events';
import type { KeyTable } from './key-table';
import type { RemovalWitness } from './removals';

/** The far end of the write funnel: what the layers above hear of the data. */
export class KeyspaceHooks<Database> {
  witness: RemovalWitness<Database> | undefined = undefined;
  /** A command looks a key up. A listener may refuse by throwing. */
  readonly opening = new Hook<[db: Database, key: Slice, forWrite: boolean]>();
  /** An existing entry may be about to change or go. */
  readonly beforeWrite = new Hook<[entry: Entry]>();
  /** The key was written, deleted or expired. */
  readonly changed = new Hook<[db: Database, key: Slice]>();
  readonly event = new Hook<[db: Database, key: Slice, event: KeyEvent]>();
  /** Follows an `event` that was about some of a collection's members. */
  readonly memberEvent = new Hook<[db: Database, key: Slice, event: KeyEvent, names: readonly Slice[]]>();
  /** The entry is due, and is removed next. */
  readonly keyExpiring = new Hook<[db: Database, entry: Entry, deadline: number]>();
  /** The member is due, and is removed next. */
  readonly memberExpiring = new Hook<[db: Database, entry: Entry, member: TimedMember]>();
  /** A command has given the entry a deadline that is not in the future. It removes it next, and propagates that. */
  readonly keyLapsing = new Hook<[db: Database, entry: Entry, deadline: Int64]>();
  /** The same for a member. */
  readonly memberLapsing = new Hook<[db: Database, entry: Entry, member: TimedMember]>();
  /** An expiry that is no part of the running command's own work is complete. */
  readonly swept = new Hook();
  /** A round of compaction starts. Whatever has slots outside the tables adds steps that relocate them. */
  readonly compacting = new Hook<[add: (step: () => boolean) => void]>();
  /** The database has been flushed or swapped. `previous` can be read during the call. */
  readonly replaced = new Hook<[db: Database, previous: KeyTable, cause: 'flush' | 'swap']>();
}
