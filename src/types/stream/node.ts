// A run of entries in one slot. After the header come the number and names of the first entry's fields, which
// entries with the same fields do not repeat. Then each entry is
//
//   a byte of flags, and the number of bytes in the rest of the entry;
//   the ID: milliseconds since the node's first ID and the sequence number, or all 16 bytes if WIDE_ID;
//   the number of fields, if OWN_FIELDS;
//   each value, after its field's name if OWN_FIELDS.
//
// Numbers take seven bits a byte. A value starts with twice its length, unless it spells a natural number n:
// then it is just 2n + 1. A deleted entry keeps its bytes until the whole node goes, unless it is at the start of
// the last node, as in a short capped stream.

import { type Block, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes, writeVarint } from '../../base/bytes/varint';
import { parseInt64 } from '../../base/numbers/int64';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import { readSized, sizedBytes, sizedEquals, skipSized, writeSized } from '../../store/entries/sized-bytes';
import { ID_BYTES, StreamId } from './id';
import { integerBytes, listpackEntryBytes, listpackHeadBytes } from './listpack-size';

export enum EntryFlag {
  Deleted = 1 << 0,
  OwnFields = 1 << 1,
  WideId = 1 << 2,
}

const LAST_ID_AT = ID_BYTES;
const LIVE_AT = LAST_ID_AT + ID_BYTES;
const DELETED_AT = LIVE_AT + 4;
const START_AT = DELETED_AT + 4;
const END_AT = START_AT + 4;
const LISTPACK_BYTES_AT = END_AT + 4;
const HEADER_BYTES = LISTPACK_BYTES_AT + 4;

/** The base of the seven-bit digits, and the bit that says another follows. */
export const DIGIT_RANGE = 0x80;
const MIN_DROPPED_SHARE = 0.25;
const MAX_PACKED_INTEGER = 2 ** 52 - 1;

/** Like `varintBytes`, for any safe natural number. */
function naturalBytes(value: number): number {
  let bytes = 1;
  for (let limit = DIGIT_RANGE; value >= limit; limit *= DIGIT_RANGE) bytes++;
  return bytes;
}

function writeNatural(block: Block, offset: number, value: number): number {
  let at = offset;
  let rest = value;
  for (; rest >= DIGIT_RANGE; rest = Math.floor(rest / DIGIT_RANGE)) block.setUint8(at++, rest | DIGIT_RANGE);
  block.setUint8(at, rest);
  return at + 1;
}

function tagOf(value: Slice): number {
  const integer = parseInt64(value);
  const packs = typeof integer === 'number' && integer >= 0 && integer <= MAX_PACKED_INTEGER;
  return packs ? integer * 2 + 1 : value.length * 2;
}

/** The bytes of a new node for these fields and values, before any entry is in it. */
export function emptyNodeBytes(words: readonly Slice[]): number {
  let bytes = HEADER_BYTES + varintBytes(words.length / 2);
  for (let i = 0; i < words.length; i += 2) bytes += sizedBytes(words[i].length);
  return bytes;
}

/** An entry, measured for one node. `words` are its fields and values in turn. */
export class NewEntry {
  readonly flags: number;
  readonly bytes: number;
  readonly listpackBytes: number;
  private readonly bodyBytes: number;

  constructor(
    readonly id: StreamId,
    private readonly words: readonly Slice[],
    private readonly nodeId: StreamId,
    hasOwnFields: boolean,
  ) {
    const { isWide } = id;
    let bytes = isWide ? ID_BYTES : naturalBytes(this.msInNode) + naturalBytes(id.roundedSequence);
    if (hasOwnFields) bytes += varintBytes(words.length / 2);
    for (let i = 0; i < words.length; i += 2) {
      const tag = tagOf(words[i + 1]);
      bytes += naturalBytes(tag) + (tag & 1 ? 0 : words[i + 1].length);
      if (hasOwnFields) bytes += sizedBytes(words[i].length);
    }
    this.flags = (isWide ? EntryFlag.WideId : 0) | (hasOwnFields ? EntryFlag.OwnFields : 0);
    this.bodyBytes = bytes;
    this.bytes = 1 + sizedBytes(bytes);
    this.listpackBytes = listpackEntryBytes(id, nodeId, words, hasOwnFields);
  }

  write(block: Block, offset: number): void {
    const { words, flags } = this;
    block.setUint8(offset, flags);
    let at = this.writeId(block, writeVarint(block, offset + 1, this.bodyBytes));
    if (flags & EntryFlag.OwnFields) at = writeVarint(block, at, words.length / 2);
    for (let i = 0; i < words.length; i += 2) {
      if (flags & EntryFlag.OwnFields) at = writeSized(block, at, words[i]);
      const value = words[i + 1];
      const tag = tagOf(value);
      at = writeNatural(block, at, tag);
      if (tag & 1) continue;
      value.copyTo(block, at);
      at += value.length;
    }
  }

  private get msInNode(): number {
    return this.id.roundedMs - this.nodeId.roundedMs;
  }

  private writeId(block: Block, at: number): number {
    if (!(this.flags & EntryFlag.WideId)) {
      return writeNatural(block, writeNatural(block, at, this.msInNode), this.id.roundedSequence);
    }
    this.id.write(block, at);
    return at + ID_BYTES;
  }
}

/** A view of a node, good until the node moves. Entries are named by their offsets in `block`. */
export class StreamNode {
  readonly block: Block;
  private readonly base: number;

  constructor(memory: Memory, handle: Handle) {
    this.block = memory.block(handle);
    this.base = offsetOf(handle);
  }

  /** Even if that entry is deleted. */
  get firstId(): StreamId {
    return StreamId.read(this.block, this.base);
  }

  get liveCount(): number {
    return this.get(LIVE_AT);
  }

  /** Deleted entries too. */
  get entryCount(): number {
    return this.liveCount + this.get(DELETED_AT);
  }

  get usedBytes(): number {
    return this.get(END_AT);
  }

  get listpackBytes(): number {
    return this.get(LISTPACK_BYTES_AT) + integerBytes(this.liveCount) + integerBytes(this.get(DELETED_AT));
  }

  /** The first entry that is not deleted. */
  get start(): number {
    return this.base + this.get(START_AT);
  }

  get end(): number {
    return this.base + this.usedBytes;
  }

  /** Where the number of shared fields is, followed by their names. */
  get fieldsStart(): number {
    return this.base + HEADER_BYTES;
  }

  /** The shared fields' names. */
  get fields(): Slice[] {
    const { block, fieldsStart } = this;
    const count = readVarint(block, fieldsStart);
    const names: Slice[] = [];
    for (let at = fieldsStart + varintBytes(count); names.length < count; at = skipSized(block, at))
      names.push(readSized(block, at));
    return names;
  }

  /** Prepares a new slot, which has its first ID and at least `emptyNodeBytes`, for its first entry. */
  initialise(words: readonly Slice[]): void {
    const { block, base } = this;
    let at = writeVarint(block, this.fieldsStart, words.length / 2);
    for (let i = 0; i < words.length; i += 2) at = writeSized(block, at, words[i]);
    this.set(LIVE_AT, 0);
    this.set(DELETED_AT, 0);
    this.set(START_AT, at - base);
    this.set(END_AT, at - base);
    this.set(LISTPACK_BYTES_AT, listpackHeadBytes(words));
  }

  /** Whether all of its entries, deleted ones too, are below the ID. */
  isBelow(id: StreamId): boolean {
    return id.compareAt(this.block, this.base + LAST_ID_AT) > 0;
  }

  sharesFields(words: readonly Slice[]): boolean {
    const { block, fieldsStart } = this;
    if (readVarint(block, fieldsStart) * 2 !== words.length) return false;
    let at = fieldsStart + varintBytes(words.length / 2);
    for (let i = 0; i < words.length; i += 2) {
      if (!sizedEquals(block, at, words[i])) return false;
      at += sizedBytes(words[i].length);
    }
    return true;
  }

  /** The slot must have room. */
  append(entry: NewEntry): void {
    entry.write(this.block, this.end);
    entry.id.write(this.block, this.base + LAST_ID_AT);
    this.add(END_AT, entry.bytes);
    this.add(LISTPACK_BYTES_AT, entry.listpackBytes);
    this.add(LIVE_AT, 1);
  }

  /** Takes back the bytes of the deleted entries at the start, if they are a good share of the node. */
  dropDeletedStart(): void {
    const { block, fieldsStart, start, end } = this;
    const fieldCount = readVarint(block, fieldsStart);
    let first = fieldsStart + varintBytes(fieldCount);
    for (let i = 0; i < fieldCount; i++) first = skipSized(block, first);
    if (start - first < (end - start) * MIN_DROPPED_SHARE) return;
    moveBytes(block, start, first, end - start);
    this.add(START_AT, first - start);
    this.add(END_AT, first - start);
  }

  after(entry: number): number {
    return skipSized(this.block, entry + 1);
  }

  isDeleted(entry: number): boolean {
    return (this.block.getUint8(entry) & EntryFlag.Deleted) !== 0;
  }

  delete(entry: number): void {
    this.block.setUint8(entry, this.block.getUint8(entry) | EntryFlag.Deleted);
    this.add(LIVE_AT, -1);
    this.add(DELETED_AT, 1);
    let { start } = this;
    while (start < this.end && this.isDeleted(start)) start = this.after(start);
    this.set(START_AT, start - this.base);
  }

  private get(field: number): number {
    return this.block.getInt32(this.base + field, true);
  }

  private set(field: number, value: number): void {
    this.block.setInt32(this.base + field, value, true);
  }

  private add(field: number, change: number): void {
    this.set(field, this.get(field) + change);
  }
}
