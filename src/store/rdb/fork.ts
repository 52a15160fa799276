import type { Int64 } from '../../base/numbers/int64';
import type { Handle } from '../../memory/memory';
import type { Entry } from '../entries/entry';
import { ACCESS_SHIFT } from '../entries/entry-layout';
import { duplicateValue } from '../entries/slots';
import type { Forking } from '../entries/value-type';
import { tableOf } from '../key-table';
import type { PinnedData } from '../pinned-data';

const keep = (handle: Handle): Handle => handle;

/**
 * A key as it is at one moment, for a snapshot to write at leisure. It is in no index, so nothing moves it. It is a
 * copy like any other but for the slots that it shares with the original, and neither of the two knows of the other.
 */
export class Fork {
  readonly entry: Entry;
  readonly deadline: Int64;
  readonly isBlessed: boolean;
  /** All of it counts as pinned, since whatever is deleted from the value stays for the fork. */
  private bytes = 0;

  constructor(
    readonly databaseId: number,
    original: Entry,
    private readonly pinned: PinnedData,
  ) {
    const table = tableOf(original);
    const type = table.types.of(original);
    this.deadline = table.exactDeadlineOf(original);
    this.isBlessed = table.isBlessed(original);
    this.entry = table.allocateEmpty(original.key.copy(), original.access << ACCESS_SHIFT, type);
    try {
      this.copy(original, type.forking as Forking);
    } catch (error) {
      table.remove(this.entry);
      throw error;
    }
    pinned.bytes += this.bytes;
  }

  static isPossibleFor(entry: Entry): boolean {
    return tableOf(entry).types.of(entry).forking?.isPossible(entry) ?? false;
  }

  discard(): void {
    this.pinned.bytes -= this.bytes;
    tableOf(this.entry).remove(this.entry);
  }

  /** Nothing is shared until all that can fail is done. */
  private copy(original: Entry, forking: Forking): void {
    const { memory } = original.storage;
    const usedBefore = memory.usedBytes;
    duplicateValue(original, this.entry, {
      visitSlots: (entry, cursor, duplicate) => forking.visitSlots(entry, cursor, duplicate, keep),
    });
    this.bytes = memory.usedBytes - usedBefore;
    const share = (handle: Handle): Handle => {
      memory.share(handle);
      this.bytes += memory.capacity(handle);
      return handle;
    };
    let cursor = 0;
    do cursor = forking.visitSlots(this.entry, cursor, keep, share);
    while (cursor !== 0);
  }
}
