// Records of a fixed size in the order of their IDs: a sorted array, cut into chunks.
//
// A chunk is an ID that none of its records is below, the indexes of its first record and of the one after its
// last, and then the records. Entries are mostly delivered and acknowledged in order, so a chunk grows at its
// end and shrinks at its start without moving anything. No chunk is empty, and none is much less than an eighth full.

import { type Block, copyBytes, EMPTY_BLOCK, moveBytes } from '../../base/bytes/block';
import { offsetOf } from '../../memory/memory';
import { type Account, ChunkList } from './chunk-list';
import { ID_BYTES, StreamId } from './id';

const START_AT = ID_BYTES;
const END_AT = START_AT + 2;
const HEADER_BYTES = END_AT + 2;
const MIN_RECORDS = 4;
const MAX_RECORDS = 128;
/** A chunk with no room at its end is split if it has this many records, and otherwise repacked. */
const SPLIT_RECORDS = 96;
const SPARSE_RATIO = 8;

export class IdTable {
  size = 0;
  /** The block of the current record: the one that was last found, added or yielded. */
  block: Block = EMPTY_BLOCK;
  readonly chunks: ChunkList;
  private readonly recordBytes: number;
  private chunkIndex = 0;
  private base = 0;
  private position = 0;
  /** Counts the searches, so that a walk can tell whether it has lost its place. */
  private searches = 0;

  constructor(account: Account, payloadBytes: number) {
    this.chunks = new ChunkList(account);
    this.recordBytes = ID_BYTES + payloadBytes;
  }

  /** Where the owner's part of the current record is in `block`. */
  get payloadStart(): number {
    return this.offsetAt(this.position) + ID_BYTES;
  }

  get lastId(): StreamId | undefined {
    if (this.size === 0) return undefined;
    this.find(StreamId.MAX);
    return StreamId.read(this.block, this.offsetAt(this.end - 1));
  }

  /** Goes to the record, or to where it would be. */
  find(id: StreamId): boolean {
    this.searches++;
    if (this.size === 0) return false;
    this.open(this.chunks.indexFor(id));
    let low = this.start;
    let high = this.end;
    if (id.compareAt(this.block, this.offsetAt(high - 1)) > 0) low = high;
    for (let probe = low; low < high; probe = (low + high) >> 1) {
      const order = id.compareAt(this.block, this.offsetAt(probe));
      this.position = probe;
      if (order === 0) return true;
      if (order > 0) low = probe + 1;
      else high = probe;
    }
    this.position = low;
    return false;
  }

  /** Goes to the record, and returns whether it had to be added. A new one has an arbitrary payload. */
  add(id: StreamId): boolean {
    if (this.find(id)) return false;
    if (this.size === 0) this.startChunk(0, id, MIN_RECORDS);
    else if (this.bytesFor(this.end + 1) > this.slotBytes) this.makeRoom(id);
    const at = this.offsetAt(this.position);
    moveBytes(this.block, at, at + this.recordBytes, this.offsetAt(this.end) - at);
    id.write(this.block, at);
    this.end++;
    this.size++;
    return true;
  }

  /** Removes the record that `find` has just found. */
  removeFound(): void {
    const at = this.offsetAt(this.position);
    if (this.position === this.start) this.start++;
    else moveBytes(this.block, at + this.recordBytes, at, this.offsetAt(--this.end) - at);
    this.size--;
    const count = this.end - this.start;
    if (count === 0) this.chunks.remove(this.chunkIndex);
    else if (this.bytesFor(count * SPARSE_RATIO) < this.slotBytes) this.repack();
  }

  delete(id: StreamId): void {
    if (this.find(id)) this.removeFound();
  }

  /** Goes to each record from this ID on. The table may be changed between steps. */
  *from(first: StreamId): Generator<StreamId> {
    this.find(first);
    while (this.size > 0) {
      if (this.position === this.end) {
        if (this.chunkIndex + 1 === this.chunks.size) return;
        this.open(this.chunkIndex + 1);
        this.position = this.start;
      }
      const id = StreamId.read(this.block, this.offsetAt(this.position));
      const { searches } = this;
      yield id;
      if (this.searches === searches || this.find(id)) this.position++;
    }
  }

  /** This table must be empty. */
  copyFrom(source: IdTable): void {
    this.chunks.appendCopies(source.chunks);
    this.size = source.size;
  }

  private get start(): number {
    return this.block.getUint16(this.base + START_AT, true);
  }

  private set start(index: number) {
    this.block.setUint16(this.base + START_AT, index, true);
  }

  private get end(): number {
    return this.block.getUint16(this.base + END_AT, true);
  }

  private set end(index: number) {
    this.block.setUint16(this.base + END_AT, index, true);
  }

  private get slotBytes(): number {
    return this.chunks.memory.capacity(this.chunks.at(this.chunkIndex));
  }

  private offsetAt(index: number): number {
    return this.base + this.bytesFor(index);
  }

  private bytesFor(records: number): number {
    return HEADER_BYTES + records * this.recordBytes;
  }

  private open(chunkIndex: number): void {
    const chunk = this.chunks.at(chunkIndex);
    this.chunkIndex = chunkIndex;
    this.block = this.chunks.memory.block(chunk);
    this.base = offsetOf(chunk);
  }

  private startChunk(chunkIndex: number, lowest: StreamId, records: number): void {
    this.chunks.insert(chunkIndex, lowest, this.bytesFor(records));
    this.open(chunkIndex);
    this.start = this.end = this.position = 0;
  }

  /** Ends up at the ID's place, in a chunk with room for it. */
  private makeRoom(id: StreamId): void {
    if (this.end - this.start >= SPLIT_RECORDS) {
      const isHighest = this.position === this.end && this.chunkIndex + 1 === this.chunks.size;
      if (isHighest) return this.startChunk(this.chunkIndex + 1, id, MAX_RECORDS);
      this.split();
    } else this.repack();
    this.find(id);
  }

  private split(): void {
    const { block, chunkIndex } = this;
    const moved = (this.end - this.start) >>> 1;
    const from = this.offsetAt(this.end - moved);
    this.startChunk(chunkIndex + 1, StreamId.read(block, from), MAX_RECORDS);
    copyBytes(block, from, this.block, this.offsetAt(0), moved * this.recordBytes);
    this.end = moved;
    this.open(chunkIndex);
    this.end -= moved;
  }

  /** Moves the records to the front of a slot with room for about twice as many. */
  private repack(): void {
    const count = this.end - this.start;
    moveBytes(this.block, this.offsetAt(this.start), this.offsetAt(0), count * this.recordBytes);
    this.start = 0;
    this.end = count;
    const records = Math.max(MIN_RECORDS, Math.min(MAX_RECORDS, count * 2));
    this.chunks.resize(this.chunkIndex, this.bytesFor(records), this.bytesFor(count));
  }
}
