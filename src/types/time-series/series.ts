import type { Block } from '../../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { visitHandleAt } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import type { SlotWalk } from '../../store/rows/slot-walk';

import { CHUNKS_BYTES, Chunks, prefetchLastChunk } from './chunks/chunks';
import { type Replacement, Revision } from './chunks/revision';
import { horizonOf, Samples } from './chunks/samples';
import type { Edit } from './edits';
import { type Label, loadLabels, storeLabels } from './labels/labels';
import { type Links, loadLinks, NO_LINKS, ONE_RULE_BYTES, type StoredLinks, storeLinks } from './rules/links';
import type { Time } from './time';
import { DUPLICATE_POLICIES, type DuplicatePolicy } from './vocabulary';

export const SERIES_CODE = 22;

// What an append reads comes first, next to the key.
const POLICY_AT = CHUNKS_BYTES;
const LINKS_AT = POLICY_AT + 1;
const IGNORED_VALUE_AT = LINKS_AT + 4;
const IGNORED_TIME_AT = IGNORED_VALUE_AT + 8;
const RETENTION_AT = IGNORED_TIME_AT + 8;
const CHUNK_SIZE_AT = RETENTION_AT + 8;
const LABELS_AT = CHUNK_SIZE_AT + 4;
export const SERIES_BYTES: number = LABELS_AT + 4;

/** What TS.ALTER can change, besides the labels. */
export interface Options {
  /** 0 keeps all. */
  readonly retention: Time;
  readonly chunkSize: number;
  /** Undefined follows the server's setting. */
  readonly duplicatePolicy: DuplicatePolicy | undefined;
  /** A sample that is within both of these of the last one is ignored. */
  readonly ignoredTime: Time;
  readonly ignoredValue: number;
}

/** A view. The entry has a fixed size, so several views of one series agree. */
export class Series implements Value, Options {
  readonly chunks: Chunks;
  private readonly memory: Memory;
  private readonly block: Block;
  private readonly start: number;

  constructor(readonly entry: Entry) {
    this.memory = entry.storage.memory;
    this.block = entry.block;
    this.start = entry.valueStart;
    this.chunks = new Chunks(this.memory, this.block, this.start);
  }

  static prefetch({ block, valueStart }: Entry, prefetcher: Prefetcher): void {
    prefetchLastChunk(block, valueStart, prefetcher);
    const links = block.getInt32(valueStart + LINKS_AT, true);
    if (links !== NULL) prefetcher.addRun(links, offsetOf(links), ONE_RULE_BYTES);
  }

  get encoding(): string {
    return 'raw';
  }

  get isSpent(): boolean {
    return false;
  }

  get retention(): Time {
    return readInt64(this.block, this.start + RETENTION_AT);
  }

  get chunkSize(): number {
    return this.block.getInt32(this.start + CHUNK_SIZE_AT, true);
  }

  get duplicatePolicy(): DuplicatePolicy | undefined {
    const number = this.block.getUint8(this.start + POLICY_AT);
    return number === 0 ? undefined : DUPLICATE_POLICIES[number - 1];
  }

  get ignoredTime(): Time {
    return readInt64(this.block, this.start + IGNORED_TIME_AT);
  }

  get ignoredValue(): number {
    return this.block.getFloat64(this.start + IGNORED_VALUE_AT, true);
  }

  get samples(): Samples {
    return new Samples(this.chunks, this.retention);
  }

  get labels(): Label[] {
    return loadLabels(this.memory, this.handleAt(LABELS_AT));
  }

  get hasLinks(): boolean {
    return this.handleAt(LINKS_AT) !== NULL;
  }

  /** As stored: the other end of any may be gone. */
  get links(): StoredLinks {
    return this.hasLinks ? loadLinks(this.memory, this.handleAt(LINKS_AT)) : NO_LINKS;
  }

  /** For an empty value. */
  initialize(options: Options, isCompressed: boolean): void {
    this.configure(options);
    this.chunks.initialize(isCompressed, options.chunkSize);
    this.entry.flags |= OWNS_SLOTS;
  }

  configure({ retention, chunkSize, duplicatePolicy, ignoredTime, ignoredValue }: Options): void {
    const { block, start } = this;
    putInt64(block, start + RETENTION_AT, retention);
    block.setInt32(start + CHUNK_SIZE_AT, chunkSize, true);
    block.setUint8(start + POLICY_AT, duplicatePolicy ? DUPLICATE_POLICIES.indexOf(duplicatePolicy) + 1 : 0);
    putInt64(block, start + IGNORED_TIME_AT, ignoredTime);
    block.setFloat64(start + IGNORED_VALUE_AT, ignoredValue, true);
  }

  /** The index is the caller's to keep true. */
  prepareLabels(labels: readonly Label[]): Edit {
    return this.prepareSlot(LABELS_AT, storeLabels(this.memory, labels));
  }

  prepareLinks(links: Links): Edit {
    return this.prepareSlot(LINKS_AT, storeLinks(this.memory, links));
  }

  /** For a sample after all others. */
  prepareAppend(time: Time, value: number): Edit {
    const { chunks } = this;
    return chunks.prepareAppend(time, value, this.chunkSize, horizonOf(chunks.last.lastTime, this.retention));
  }

  prepareReplacement(replacement: Replacement): Revision {
    return new Revision(this.chunks, this.chunkSize, replacement);
  }

  /** See `SlotOwner`. */
  visitSlots(cursor: number, walk: SlotWalk): number {
    if (cursor === 0) {
      visitHandleAt(this.block, this.start + LABELS_AT, walk.visit);
      visitHandleAt(this.block, this.start + LINKS_AT, walk.visit);
    }
    return this.chunks.visitSlots(cursor, walk);
  }

  private handleAt(field: number): Handle {
    return this.block.getInt32(this.start + field, true);
  }

  private prepareSlot(field: number, handle: Handle): Edit {
    return {
      commit: () => {
        this.memory.freeIfAny(this.handleAt(field));
        this.block.setInt32(this.start + field, handle, true);
      },
      discard: () => this.memory.freeIfAny(handle),
    };
  }
}

/** Undefined for no key, and for a key of another type. */
export function asSeries(entry: Entry | undefined): Series | undefined {
  return entry?.typeCode === SERIES_CODE ? new Series(entry) : undefined;
}
