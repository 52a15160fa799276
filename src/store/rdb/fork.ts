import type { Int64 } from '../../base/numbers/int64';
import { STREAM } from '../../types/stream/stream';
import { StreamState } from '../../types/stream/stream-state';
import type { Entry } from '../entries/entry';
import type { KeyTable } from '../key-table';
import type { PinnedData } from '../pinned-data';

/** A stream's key as it is at one moment, for a snapshot to write at leisure. It is in no index, so nothing moves it. */
export class Fork {
  readonly entry: Entry;
  readonly deadline: Int64;
  /** All of it counts as pinned, since whatever is deleted from the stream stays for the fork. */
  private readonly bytes: number;

  constructor(
    readonly databaseId: number,
    original: Entry,
    private readonly pinned: PinnedData,
  ) {
    const table = original.owner as KeyTable;
    const state = (original.large as StreamState).fork();
    this.deadline = table.exactDeadlineOf(original);
    this.entry = table.allocateEmpty(original.key.copy(), original.access << 8, STREAM);
    this.entry.becomeLarge(state);
    this.bytes = table.bytesOf(this.entry);
    pinned.bytes += this.bytes;
  }

  static isPossibleFor(entry: Entry): boolean {
    return entry.isLarge && entry.large instanceof StreamState && entry.large.canFork;
  }

  discard(): void {
    this.pinned.bytes -= this.bytes;
    (this.entry.owner as KeyTable).remove(this.entry);
  }
}
