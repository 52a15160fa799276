import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Handle, Memory } from '../../memory/memory';
import { ID_BYTES } from './id';
import { ID_TABLE_BYTES, IdTable, removeFirst, tableSize } from './id-table';
import { nameOf, recordOf } from './roster';

/** For `Consumer.activeAt`, until it has been given an entry. */
export const NEVER = -1;

const SEEN_AT = 0;
const ACTIVE_AT = SEEN_AT + 8;
const PENDING_AT = ACTIVE_AT + 8;
export const CONSUMER_BYTES: number = PENDING_AT + ID_TABLE_BYTES;

/** A view of a consumer's record, for one command. */
export class Consumer {
  private readonly block: Block;
  private readonly at: number;

  constructor(
    private readonly memory: Memory,
    readonly handle: Handle,
    /** Stands for it in its group. */
    readonly serial: number,
  ) {
    this.block = memory.block(handle);
    this.at = recordOf(this.block, handle);
  }

  get name(): Slice {
    return nameOf(this.block, this.handle);
  }

  /** When it last got or claimed an entry. */
  get activeAt(): number {
    return this.block.getFloat64(this.at + ACTIVE_AT, true);
  }

  set activeAt(time: number) {
    this.block.setFloat64(this.at + ACTIVE_AT, time, true);
  }

  /** When it last tried to. */
  get seenAt(): number {
    return this.block.getFloat64(this.at + SEEN_AT, true);
  }

  set seenAt(time: number) {
    this.block.setFloat64(this.at + SEEN_AT, time, true);
  }

  get pendingCount(): number {
    return tableSize(this.block, this.at + PENDING_AT);
  }

  /** Of its pending IDs. Only its group may. */
  removeFirstId(): void {
    removeFirst(this.memory, ID_BYTES, this.block, this.at + PENDING_AT);
  }

  /** The IDs of its pending entries. Only its group changes them. */
  openPendingIds(): IdTable {
    return new IdTable(this.memory, ID_BYTES, this.block, this.at + PENDING_AT);
  }
}
