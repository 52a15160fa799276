import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { NameMap } from '../../memory/name-map';
import type { Prefetcher } from '../../memory/prefetcher';
import type { LargeValue } from '../../store/entries/large-values';
import type { Storage } from '../../store/entries/storage';
import { Account, type ChunkList, Debris } from './chunk-list';
import { EntryLog } from './entry-log';
import { Group } from './group';
import { StreamId } from './id';

const CHUNKS_PER_COMPACTION_STEP = 256;
/** A fork copies the groups, which takes about a millisecond at this size. */
const MAX_FORKED_GROUP_BYTES = 2 * 1024 * 1024;

/** All that a stream holds between commands. */
export class StreamState implements LargeValue {
  maxDeletedId: StreamId = StreamId.MIN;
  entriesAdded: Int64 = 0;
  readonly log: EntryLog;
  groupsByName: NameMap<Group> | undefined = undefined;
  // In halves, which are updated in place: keeping each new ID's object would burden the garbage collector.
  private lastMs: Int64 = 0;
  private lastSequence: Int64 = 0;
  private readonly account: Account;
  private debris: Debris | undefined = undefined;

  constructor(private readonly storage: Storage) {
    this.account = new Account(storage.memory);
    this.log = new EntryLog(storage, this.account);
  }

  get lastId(): StreamId {
    return new StreamId(this.lastMs, this.lastSequence);
  }

  set lastId(id: StreamId) {
    this.lastMs = id.ms;
    this.lastSequence = id.sequence;
  }

  get bytes(): number {
    return this.account.bytes;
  }

  /** In no particular order. */
  get groups(): Group[] {
    return Array.from(this.groupsByName ?? [], ([, group]) => group);
  }

  addGroup(name: Slice, lastId: StreamId, entriesRead: Int64): Group {
    const group = new Group(this.storage, this.account, name.copy(), lastId, entriesRead);
    this.groupsByName ??= new NameMap(this.storage.hasher);
    this.groupsByName.set(name, group);
    this.account.countNamed(name, 1);
    return group;
  }

  removeGroup(group: Group): void {
    this.groupsByName?.delete(group.name);
    for (const { name } of [group, ...group.consumers]) this.account.countNamed(name, -1);
    this.storage.reclaimer.discard(new Debris(group.chunkLists));
  }

  prefetch(prefetcher: Prefetcher, pass: number): void {
    // V8 boxes these numbers, so reading them warms two more addresses.
    if (this.lastMs > 0 || this.lastSequence > 0) this.log.prefetch(prefetcher, pass);
  }

  clone(): StreamState {
    return this.copy((nodes) => nodes.appendCopies(this.log.nodes));
  }

  get canFork(): boolean {
    const { nodes } = this.log;
    return nodes.size > 0 && !nodes.twin && this.bytes - nodes.bytes <= MAX_FORKED_GROUP_BYTES;
  }

  /** A quick `clone`, which shares each node of entries until one of the two streams changes it. */
  fork(): StreamState {
    return this.copy((nodes) => nodes.becomeTwinOf(this.log.nodes));
  }

  /** The cursor counts through the chunks of all the lists. */
  compact(cursor: number): number {
    const stop = cursor + CHUNKS_PER_COMPACTION_STEP;
    let passed = 0;
    for (const list of this.chunkLists()) {
      for (let i = Math.max(0, cursor - passed); i < list.size; i++) {
        if (passed + i === stop) return stop;
        list.relocate(i);
      }
      passed += list.size;
    }
    return 0;
  }

  dismantle(count: number): boolean {
    this.account.releaseObjects();
    this.debris ??= new Debris(this.chunkLists());
    return this.debris.dismantle(count);
  }

  private copy(fillNodes: (nodes: ChunkList) => void): StreamState {
    const copy = new StreamState(this.storage);
    copy.lastId = this.lastId;
    copy.maxDeletedId = this.maxDeletedId;
    copy.entriesAdded = this.entriesAdded;
    copy.log.size = this.log.size;
    try {
      fillNodes(copy.log.nodes);
      for (const group of this.groups)
        copy.addGroup(group.name, group.lastId, group.entriesRead).copyFrom(group);
    } catch (error) {
      this.storage.reclaimer.discard(copy);
      throw error;
    }
    return copy;
  }

  private chunkLists(): ChunkList[] {
    return [this.log.nodes, ...this.groups.flatMap((group) => group.chunkLists)];
  }
}
