import type { Int64 } from '../../base/numbers/int64';
import type { Entry } from '../entries/entry';
import { ACCESS_SHIFT } from '../entries/entry-layout';
import { tableOf } from '../key-table';
import type { PinnedData } from '../pinned-data';

/** A key as it is at one moment, for a snapshot to write at leisure. It is in no index, so nothing moves it. */
export class Fork {
  readonly entry: Entry;
  readonly deadline: Int64;
  /** All of it counts as pinned, since whatever is deleted from the value stays for the fork. */
  private readonly bytes: number;

  constructor(
    readonly databaseId: number,
    original: Entry,
    private readonly pinned: PinnedData,
  ) {
    const table = tableOf(original);
    const type = table.types.of(original);
    this.deadline = table.exactDeadlineOf(original);
    this.entry = table.allocateEmpty(original.key.copy(), original.access << ACCESS_SHIFT, type);
    type.forking?.fork(original, this.entry);
    this.bytes = table.bytesOf(this.entry);
    pinned.bytes += this.bytes;
  }

  static isPossibleFor(entry: Entry): boolean {
    return tableOf(entry).types.of(entry).forking?.isPossible(entry) ?? false;
  }

  discard(): void {
    this.pinned.bytes -= this.bytes;
    tableOf(this.entry).remove(this.entry);
  }
}
