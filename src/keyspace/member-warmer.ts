import type { Slice } from '../base/slice';
import type { HashIndex } from '../memory/hash-index';
import { Prefetcher } from '../memory/prefetcher';
import { Form } from '../values/entry-layout';
import type { Storage } from '../values/storage';
import type { KeyTable } from './key-table';

/** A smaller collection stays in the cache by itself. */
const MIN_MEMBERS_TO_WARM = 16_384;

/** Does for the members that a batch names what `Warmer` does for its keys: index slots first, then records. */
export class MemberWarmer {
  private readonly prefetcher: Prefetcher;
  private readonly hashes: Int32Array;
  private readonly indexes: HashIndex[] = [];
  private lastKey: Slice | undefined = undefined;
  private lastIndex: HashIndex | undefined = undefined;

  constructor(
    private readonly storage: Storage,
    capacity: number,
  ) {
    this.prefetcher = new Prefetcher(storage.memory, capacity);
    this.hashes = new Int32Array(capacity);
  }

  add(table: KeyTable, key: Slice, member: Slice): void {
    if (!this.lastKey?.equals(key)) {
      const entry = table.find(key);
      this.lastKey = key;
      this.lastIndex = entry?.form === Form.Large ? entry.large.members?.index : undefined;
    }
    const index = this.lastIndex;
    if (!index || index.size < MIN_MEMBERS_TO_WARM) return;
    const hash = this.storage.hasher.of(member);
    this.hashes[this.indexes.push(index) - 1] = hash;
    index.prefetch(hash, this.prefetcher);
  }

  run(): void {
    const { hashes, indexes, prefetcher } = this;
    prefetcher.run();
    for (let i = 0; i < indexes.length; i++) prefetcher.add(indexes[i].find(hashes[i]));
    prefetcher.run();
    indexes.length = 0;
    this.lastKey = undefined;
    this.lastIndex = undefined;
  }
}
