import type { Slice } from '../base/bytes/slice';
import { NULL, offsetOf } from '../memory/memory';
import type { Entry } from './entries/entry';
import { MEMBERS_TIMED, OWNS_SLOTS, POSITIONS_MASK } from './entries/entry-layout';
import type { Storage } from './entries/storage';
import type { KeyTable } from './key-table';

/** Less data than this stays in the cache by itself. */
export const MIN_BYTES_TO_WARM: number = 1024 * 1024;
/** More than this would push the first keys out of the cache again. */
export const MAX_WARMED_KEYS = 1024;
const MIN_DEADLINES_TO_WARM = 16_384;

/** Gets a batch's keys into the CPU's cache, a level at a time: index slots, entries, then what those refer to. */
export class Warmer {
  count = 0;
  private readonly hashes = new Int32Array(MAX_WARMED_KEYS);
  private readonly handles = new Int32Array(MAX_WARMED_KEYS);
  private readonly writes = new Uint8Array(MAX_WARMED_KEYS);
  private readonly members: (Slice | undefined)[] = [];

  constructor(private readonly storage: Storage) {}

  /** `member` is the one that the command is likely to look for in the key's value. */
  add(key: Slice, member: Slice | undefined, isWrite: boolean): void {
    this.hashes[this.count] = this.storage.hasher.of(key);
    this.members[this.count] = member;
    this.writes[this.count++] = isWrite ? 1 : 0;
  }

  run(table: KeyTable): void {
    const { hashes, handles, count } = this;
    const { prefetcher, memory } = this.storage;
    for (let i = 0; i < count; i++) table.index.prefetch(hashes[i], prefetcher);
    prefetcher.run();
    for (let i = 0; i < count; i++) {
      const handle = table.index.find(hashes[i]);
      handles[i] = handle;
      if (handle !== NULL) prefetcher.addRun(handle, offsetOf(handle), memory.capacity(handle));
      else if (this.writes[i] === 1) table.index.prefetchCount(hashes[i], prefetcher);
    }
    prefetcher.run();
    this.warmBeyondEntries(table);
    this.count = 0;
  }

  private warmBeyondEntries(table: KeyTable): void {
    const { handles, count } = this;
    const { prefetcher, memory } = this.storage;
    const warmsDeadlines = table.deadlines.size + table.memberDeadlines.size >= MIN_DEADLINES_TO_WARM;
    const owners: Entry[] = [];
    for (let i = 0; i < count; i++) {
      const handle = handles[i];
      const isRepeat = i > 0 && handle === handles[i - 1] && this.members[i] === undefined;
      if (handle === NULL || isRepeat) continue;
      const flags = memory.block(handle).getUint8(offsetOf(handle));
      if (flags & OWNS_SLOTS) this.members[owners.push(table.open(handle)) - 1] = this.members[i];
      if (!warmsDeadlines || this.writes[i] === 0) continue;
      if (flags & POSITIONS_MASK) table.deadlines.prefetch(handle, prefetcher);
      if (flags & MEMBERS_TIMED) table.memberDeadlines.prefetch(handle, prefetcher);
    }
    for (let pass = 0, left = owners.length; pass === 0 || left > 0; pass++) {
      left = this.askTypes(table, owners, left, pass);
      prefetcher.run();
    }
  }

  /** Keeps at the front those that want another pass, and returns how many they are. */
  private askTypes({ types }: KeyTable, owners: Entry[], count: number, pass: number): number {
    const { members } = this;
    let left = 0;
    for (let i = 0; i < count; i++) {
      if (!types.of(owners[i]).prefetch?.(owners[i], members[i], pass, this.storage.prefetcher)) continue;
      owners[left] = owners[i];
      members[left++] = members[i];
    }
    return left;
  }
}
