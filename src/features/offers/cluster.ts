import type { Slice } from '../../base/bytes/slice';

export interface ClusterOffer {
  readonly isEnabled: boolean;
  /** Whether nodes reach each other by TLS. */
  readonly isSecure: boolean;
  /** Known before the data is loaded. */
  readonly isReplica: boolean;
  readonly slotCount: number;
  slotOf(key: Slice): number;
  serves(slot: number): boolean;
  /** Whether this node owns the slot, and is not giving it away key by key. */
  isSettled(slot: number): boolean;
  /** Changes whenever that may have. */
  readonly layoutVersion: number;
  /** Throws in cluster mode, for the commands that need more than one database. */
  forbid(commandName: string): void;
  /** Throws if other shards serve some slots, for the commands whose answer must cover every key. Never in a replay. */
  forbidPartial(commandName: string): void;
  /** Whether every key that a glob can match is served with this key. */
  keepsTogether(key: Slice, pattern: Slice): boolean;
  /** `keys` are those of a script that must keep to one slot, and undefined for one that need not. */
  beginScript(keys: readonly Slice[] | undefined): void;
}
