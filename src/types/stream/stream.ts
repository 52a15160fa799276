import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { INT32_MAX, INT64_MAX, type Int64 } from '../../base/numbers/int64';
import { NULL } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { discard, visitHandleAt } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import { SlotWalk } from '../../store/rows/slot-walk';
import type { EntryCursor } from './entry-cursor';
import {
  appendEntry,
  cursorIn,
  deleteEntry,
  edgeId,
  LOG_BYTES,
  nodesOf,
  prefetchLog,
  sizeOf,
  type Trim,
  trimEntries,
} from './entry-log';
import { GROUP_BYTES, Group } from './group';
import { ID_BYTES, StreamId } from './id';
import { DEFAULT_TERMS, Ledger, type LedgerTerms } from './idempotence/ledger';
import { NodeRow, StreamNode } from './node';
import { Pairs } from './pairs';
import { NOBODY, prefetchRoster, ROSTER_BYTES, Roster } from './roster';
import { limitsOf } from './settings';

// The entry's value, after the log.
const LAST_ID_AT = LOG_BYTES;
const ENTRIES_ADDED_AT = LAST_ID_AT + ID_BYTES;
const ADDED_HIGH_AT = ENTRIES_ADDED_AT + 4;
const GROUPS_AT = ADDED_HIGH_AT + 4;
const MAX_DELETED_ID_AT = GROUPS_AT + ROSTER_BYTES;
const LEDGER_AT = MAX_DELETED_ID_AT + ID_BYTES;
export const STREAM_BYTES: number = LEDGER_AT + 4;

/** A fork copies the records of groups, consumers and producers. This is some 3,500 consumers, which takes a millisecond or two. */
const MAX_FORKED_RECORD_BYTES = 256 * 1024;

function increment(block: Block, at: number): number {
  const word = (block.getInt32(at, true) + 1) | 0;
  block.setInt32(at, word, true);
  return word;
}

/**
 * Entries in the order of their IDs, and the groups that read them. The value has a fixed size and the view
 * remembers nothing of it, so no change moves the key's slot, and several views of one stream agree.
 */
export class Stream implements Value {
  constructor(readonly entry: Entry) {}

  get encoding(): string {
    return 'stream';
  }

  get isSpent(): boolean {
    return false;
  }

  get size(): number {
    return sizeOf(this.entry);
  }

  get nodeCount(): number {
    return nodesOf(this.entry).length;
  }

  /** The first entry's ID; 0-0 if there is none. */
  get firstId(): StreamId {
    return edgeId(this.entry, false);
  }

  /** The last entry's ID; 0-0 if there is none. */
  get topId(): StreamId {
    return edgeId(this.entry, true);
  }

  /** What the next ID must be above. It stays when its entry goes, and must never be below `topId`. */
  get lastId(): StreamId {
    return StreamId.read(this.entry.block, this.entry.valueStart + LAST_ID_AT);
  }

  set lastId(id: StreamId) {
    id.write(this.entry.block, this.entry.valueStart + LAST_ID_AT);
  }

  /** The highest ID that `delete` has removed; trimming does not count. */
  get maxDeletedId(): StreamId {
    return StreamId.read(this.entry.block, this.entry.valueStart + MAX_DELETED_ID_AT);
  }

  set maxDeletedId(id: StreamId) {
    id.write(this.entry.block, this.entry.valueStart + MAX_DELETED_ID_AT);
  }

  forgetDeletions(): void {
    this.maxDeletedId = StreamId.MIN;
  }

  /** Over the stream's whole life. */
  get entriesAdded(): Int64 {
    return readInt64(this.entry.block, this.entry.valueStart + ENTRIES_ADDED_AT);
  }

  set entriesAdded(count: Int64) {
    putInt64(this.entry.block, this.entry.valueStart + ENTRIES_ADDED_AT, count);
  }

  /** Whether one more entry would take `entriesAdded` past 64 bits. */
  get isCountFull(): boolean {
    const { block, valueStart } = this.entry;
    return block.getInt32(valueStart + ADDED_HIGH_AT, true) === INT32_MAX && this.entriesAdded === INT64_MAX;
  }

  get roster(): Roster {
    const { storage, block, valueStart } = this.entry;
    return new Roster(storage, block, valueStart + GROUPS_AT);
  }

  /** In the order of their names. */
  get groups(): Group[] {
    return this.roster.sortedSerials.map((serial) => this.groupAt(serial));
  }

  /** Undefined for as long as it would hold just the DEFAULT_TERMS. */
  get ledger(): Ledger | undefined {
    const { storage, block, valueStart } = this.entry;
    const handle = block.getInt32(valueStart + LEDGER_AT, true);
    return handle === NULL ? undefined : new Ledger(Entry.openPart(storage, NO_OWNER, handle));
  }

  /** Whether a fork would be quick. It shares the entries, the pending entries and the idempotent IDs, however many. */
  get canFork(): boolean {
    const { roster } = this;
    let bytes = roster.bytes + (this.ledger?.roster.bytes ?? 0);
    if (bytes > MAX_FORKED_RECORD_BYTES) return false;
    for (const serial of roster.serials) bytes += this.groupAt(serial).roster.bytes;
    return bytes <= MAX_FORKED_RECORD_BYTES;
  }

  /** The ID that an entry added at this time gets; undefined once the IDs are used up. */
  nextId(now: number): StreamId | undefined {
    const { lastId } = this;
    return now > lastId.roundedMs ? StreamId.of(now, 0) : lastId.next;
  }

  /** The ID must be above `lastId`. `words` are fields and values in turn, MAX_ENTRY_BYTES at most. */
  append(id: StreamId, words: readonly Slice[]): void {
    this.appendPairs(id, new Pairs(words, 0, words.length));
  }

  appendPairs(id: StreamId, pairs: Pairs): void {
    const { entry } = this;
    const { block, valueStart } = entry;
    entry.flags |= OWNS_SLOTS;
    appendEntry(entry, id, pairs);
    id.write(block, valueStart + LAST_ID_AT);
    // By the word, which costs a fraction of what reading and writing the count would.
    if (increment(block, valueStart + ENTRIES_ADDED_AT) === 0) increment(block, valueStart + ADDED_HIGH_AT);
  }

  entries(low: StreamId = StreamId.MIN, high: StreamId = StreamId.MAX, isReversed = false): EntryCursor {
    return cursorIn(this.entry, low, high, isReversed);
  }

  node(index: number): StreamNode {
    return new StreamNode(nodesOf(this.entry), index);
  }

  /** A cursor that stands at the entry. */
  find(id: StreamId): EntryCursor | undefined {
    const cursor = this.entries(id, id);
    return cursor.next() ? cursor : undefined;
  }

  delete(id: StreamId): boolean {
    if (!deleteEntry(this.entry, id)) return false;
    if (id.compare(this.maxDeletedId) > 0) this.maxDeletedId = id;
    return true;
  }

  /** Returns how many entries went. */
  trim(trim: Trim): number {
    return trimEntries(this.entry, trim);
  }

  measureParts(note: (histogram: string, size: number) => void): void {
    note('stream_distrib_streams_cgroups', this.roster.size);
    for (const { pendingCount, roster } of this.groups) {
      note('stream_distrib_cgroups_pel', pendingCount);
      note('stream_distrib_cgroups_consumers', roster.size);
    }
  }

  group(name: Slice): Group | undefined {
    const serial = this.roster.find(name);
    return serial === NOBODY ? undefined : this.groupAt(serial);
  }

  groupAt(serial: number): Group {
    return new Group(this.entry.storage, this.roster.handleOf(serial), serial);
  }

  /** The name must be new. */
  addGroup(name: Slice, lastId: StreamId, entriesRead: Int64): Group {
    this.entry.flags |= OWNS_SLOTS;
    const group = this.groupAt(this.roster.add(name, GROUP_BYTES));
    group.lastId = lastId;
    group.entriesRead = entriesRead;
    return group;
  }

  /** A large one is freed in the background. */
  removeGroup(group: Group): void {
    this.roster.remove(group.serial);
    discard(this.entry.storage, group.handle, {
      visitSlots: (_entry, cursor, visit) => group.visitSlots(new SlotWalk(visit), cursor),
    });
  }

  openLedger(): Ledger {
    return this.ledger ?? this.startLedger(DEFAULT_TERMS);
  }

  /** Returns whether that changed the limits, which makes the stream forget its idempotent IDs. */
  limitIdempotence(seconds: number, maxSize: number): boolean {
    const terms = this.ledger ?? DEFAULT_TERMS;
    if (seconds === terms.seconds && maxSize === terms.maxSize) return false;
    this.startLedger({ seconds, maxSize, added: terms.added, duplicates: terms.duplicates });
    return true;
  }

  /** For a new stream, which keeps them whatever becomes of the server's. */
  adoptSettings(): void {
    const limits = limitsOf(this.entry.storage);
    this.limitIdempotence(limits['stream-idmp-duration'], limits['stream-idmp-maxsize']);
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    const { storage, block, valueStart } = this.entry;
    return walk.parts(3, cursor, (part, inner) => {
      if (part === 0) return walk.handlesIn(nodesOf(this.entry), NodeRow.Handle, inner);
      if (part === 1) {
        if (inner === 0) visitHandleAt(block, valueStart + LEDGER_AT, walk.visit);
        return this.ledger?.visitSlots(walk, inner) ?? 0;
      }
      return this.roster.visitSlots(walk, inner, (handle, serial, next) =>
        new Group(storage, handle, serial).visitSlots(walk, next),
      );
    });
  }

  private startLedger(terms: LedgerTerms): Ledger {
    const { entry } = this;
    const ledger = Ledger.create(entry.storage, terms);
    this.ledger?.discard();
    entry.block.setInt32(entry.valueStart + LEDGER_AT, ledger.entry.handle, true);
    entry.flags |= OWNS_SLOTS;
    return ledger;
  }
}

/** See `ValueType.prefetch`. */
export function prefetchStream(
  entry: Entry,
  _member: unknown,
  pass: number,
  prefetcher: Prefetcher,
): boolean {
  prefetchLog(entry, pass, prefetcher);
  prefetchRoster(entry.storage.memory, entry.block, entry.valueStart + GROUPS_AT, pass, prefetcher);
  return pass === 0;
}
