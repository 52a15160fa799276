import type { Slice } from '../../base/bytes/slice';
import { addInt64, type Int64 } from '../../base/numbers/int64';
import type { Entry } from '../../store/entries/entry';
import type { Value } from '../../store/entries/value-type';
import type { EntryCursor } from './entry-cursor';
import type { Trim } from './entry-log';
import { type Group, sortedByName } from './group';
import { addWrapping, StreamId } from './id';
import type { StreamNode } from './node';
import { StreamState } from './stream-state';

/**
 * Entries in the order of their IDs, and the groups that read them. The state is always a large value, so
 * adding entries never moves the key's slot, and several views of one stream agree.
 */
export class Stream implements Value {
  private readonly state: StreamState;

  constructor(readonly entry: Entry) {
    if (!entry.isLarge) entry.becomeLarge(new StreamState(entry.storage));
    this.state = entry.large as StreamState;
  }

  get encoding(): string {
    return 'stream';
  }

  get isSpent(): boolean {
    return false;
  }

  get size(): number {
    return this.state.log.size;
  }

  get nodeCount(): number {
    return this.state.log.nodes.size;
  }

  /** The first entry's ID; 0-0 if there is none. */
  get firstId(): StreamId {
    return this.state.log.edgeId('first');
  }

  /** The last entry's ID; 0-0 if there is none. */
  get topId(): StreamId {
    return this.state.log.edgeId('last');
  }

  /** What the next ID must be above. It stays when its entry goes, and must never be below `topId`. */
  get lastId(): StreamId {
    return this.state.lastId;
  }

  set lastId(id: StreamId) {
    this.state.lastId = id;
  }

  /** The highest ID that `delete` has removed; trimming does not count. */
  get maxDeletedId(): StreamId {
    return this.state.maxDeletedId;
  }

  set maxDeletedId(id: StreamId) {
    this.state.maxDeletedId = id;
  }

  /** Over the stream's whole life. */
  get entriesAdded(): Int64 {
    return this.state.entriesAdded;
  }

  set entriesAdded(count: Int64) {
    this.state.entriesAdded = count;
  }

  /** Whether one more entry would take `entriesAdded` past 64 bits. */
  get isCountFull(): boolean {
    return addInt64(this.entriesAdded, 1) === undefined;
  }

  /** In the order of their names. */
  get groups(): Group[] {
    return sortedByName(this.state.groups);
  }

  /** The ID that an entry added at this time gets; undefined once the IDs are used up. */
  nextId(now: number): StreamId | undefined {
    const { lastId } = this;
    return now > lastId.roundedMs ? new StreamId(now, 0) : lastId.next;
  }

  /** The ID must be above `lastId`. `words` are fields and values in turn, MAX_ENTRY_BYTES at most. */
  append(id: StreamId, words: readonly Slice[]): void {
    const { state } = this;
    state.log.append(id, words);
    state.lastId = id;
    state.entriesAdded = addWrapping(state.entriesAdded, 1);
  }

  entries(low: StreamId = StreamId.MIN, high: StreamId = StreamId.MAX, isReversed = false): EntryCursor {
    return this.state.log.cursor(low, high, isReversed);
  }

  node(index: number): StreamNode {
    return this.state.log.node(index);
  }

  /** A cursor that stands at the entry. */
  find(id: StreamId): EntryCursor | undefined {
    const cursor = this.entries(id, id);
    return cursor.next() ? cursor : undefined;
  }

  delete(id: StreamId): boolean {
    if (!this.state.log.delete(id)) return false;
    if (id.compare(this.maxDeletedId) > 0) this.maxDeletedId = id;
    return true;
  }

  /** Returns how many entries went. */
  trim(trim: Trim): number {
    return this.state.log.trim(trim);
  }

  group(name: Slice): Group | undefined {
    return this.state.groupsByName?.get(name);
  }

  /** The name must be new. */
  addGroup(name: Slice, lastId: StreamId, entriesRead: Int64): Group {
    return this.state.addGroup(name, lastId, entriesRead);
  }

  removeGroup(group: Group): void {
    this.state.removeGroup(group);
  }
}
