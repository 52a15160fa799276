import { type Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Storage } from '../../store/entries/storage';
import type { ChunkList } from './chunk-list';
import { ID_BYTES, StreamId } from './id';
import { DIGIT_RANGE, EntryFlag, StreamNode } from './node';

const NONE = 0;

/**
 * Walks the entries between two IDs, both included. It is good until the stream's entries are next changed.
 *
 *     while (cursor.next()) for (let i = 0; i < cursor.fieldCount; i++) use(cursor.field(), cursor.value());
 */
export class EntryCursor {
  id: StreamId = StreamId.MIN;
  fieldCount = 0;
  /** Where the entry is: the index of its node, and its offset there. */
  nodeIndex = 0;
  offset = 0;
  private block: Block = EMPTY_BLOCK;
  private nodeId = StreamId.MIN;
  private nodeFields = 0;
  private nodeEnd = 0;
  /** The entry after this one in the node. */
  private following = 0;
  /** Going backward, the node's entries that are still to come: they link only forward. */
  private readonly earlier: number[] | undefined;
  private isInRange = false;
  /** The next byte to read. */
  private at = 0;
  /** The next of the node's shared field names, or NONE if the entry has its own. */
  private sharedField = NONE;

  constructor(
    private readonly storage: Storage,
    private readonly nodes: ChunkList,
    private readonly low: StreamId,
    private readonly high: StreamId,
    isReversed: boolean,
  ) {
    this.earlier = isReversed ? [] : undefined;
    this.enterNode(nodes.indexFor(isReversed ? high : low));
  }

  /** Goes to the next entry, and returns whether there is one. */
  next(): boolean {
    const { earlier, low, high } = this;
    while (earlier ? this.stepBack(earlier) : this.stepForward()) {
      if (!this.read()) continue;
      this.isInRange ||= earlier ? this.id.compare(high) <= 0 : this.id.compare(low) >= 0;
      if (this.isInRange) return earlier ? this.id.compare(low) >= 0 : this.id.compare(high) <= 0;
    }
    return false;
  }

  /** Whether the entry has its node's fields. If so, its values can be read without them. */
  get sharesFields(): boolean {
    return this.sharedField !== NONE;
  }

  /** The entry's next field. Call this and `value` in turn. */
  field(): Slice {
    const { at, sharedField } = this;
    if (sharedField !== NONE) this.at = sharedField;
    const name = this.take(this.readNatural());
    if (sharedField !== NONE) {
      this.sharedField = this.at;
      this.at = at;
    }
    return name;
  }

  /** Good until the next value is read, since a stored integer is spelled out in a shared buffer. */
  value(): Slice {
    const tag = this.readNatural();
    return tag & 1 ? this.storage.digits((tag - 1) / 2) : this.take(tag >> 1);
  }

  /** In place of `value`: a stored integer comes as a number. */
  storedValue(): Slice | number {
    const tag = this.readNatural();
    return tag & 1 ? (tag - 1) / 2 : this.take(tag >> 1);
  }

  private take(length: number): Slice {
    const start = this.at;
    this.at = (start + length) | 0;
    return new Slice(this.block, start, length | 0);
  }

  private stepForward(): boolean {
    while (this.following >= this.nodeEnd) if (!this.enterNode(this.nodeIndex + 1)) return false;
    this.offset = this.following;
    return true;
  }

  private stepBack(earlier: number[]): boolean {
    while (earlier.length === 0) if (!this.enterNode(this.nodeIndex - 1)) return false;
    this.offset = earlier.pop() as number;
    return true;
  }

  private enterNode(index: number): boolean {
    const { nodes, earlier } = this;
    if (index < 0 || index >= nodes.size) return false;
    const node = new StreamNode(nodes.memory, nodes.at(index));
    this.nodeIndex = index;
    this.block = node.block;
    this.nodeId = node.firstId;
    this.nodeFields = node.fieldsStart;
    this.nodeEnd = node.end;
    if (earlier) this.skip(node.start, this.high, earlier);
    else this.following = this.isInRange ? node.start : this.skip(node.start, this.low);
    return true;
  }

  /**
   * The quick part of a seek, which makes no IDs and leaves wide ones to `next`. Passes the entries that are surely
   * below the ID, and returns the one after. With `passed`, it lists all that are not surely above the ID.
   */
  private skip(first: number, id: StreamId, passed?: number[]): number {
    const { block, nodeEnd } = this;
    const ms = id.roundedMs - this.nodeId.roundedMs;
    const sequence = id.roundedSequence + (passed ? 1 : 0);
    let entry = first;
    while (entry < nodeEnd) {
      this.at = entry + 1;
      const following = (this.readNatural() + this.at) | 0;
      if (block.getUint8(entry) & EntryFlag.WideId) {
        if (!passed) break;
      } else {
        const entryMs = this.readNatural();
        if (entryMs > ms || (entryMs === ms && this.readNatural() >= sequence)) break;
      }
      passed?.push(entry);
      entry = following;
    }
    return entry;
  }

  /** Reads up to the entry's first field, unless the entry is deleted. */
  private read(): boolean {
    const flags = this.block.getUint8(this.offset);
    this.at = this.offset + 1;
    this.following = (this.readNatural() + this.at) | 0;
    if (flags & EntryFlag.Deleted) return false;
    if (flags & EntryFlag.WideId) {
      this.id = StreamId.read(this.block, this.at);
      this.at += ID_BYTES;
    } else {
      this.id = new StreamId(this.nodeId.roundedMs + this.readNatural(), this.readNatural());
    }
    const { at } = this;
    const sharesFields = !(flags & EntryFlag.OwnFields);
    if (sharesFields) this.at = this.nodeFields;
    this.fieldCount = this.readNatural() | 0;
    this.sharedField = sharesFields ? this.at : NONE;
    if (sharesFields) this.at = at;
    return true;
  }

  private readNatural(): number {
    const byte = this.block.getUint8(this.at++);
    return byte < DIGIT_RANGE ? byte : this.readHigherDigits() * DIGIT_RANGE + (byte - DIGIT_RANGE);
  }

  private readHigherDigits(): number {
    let value = 0;
    for (let weight = 1; ; weight *= DIGIT_RANGE) {
      const byte = this.block.getUint8(this.at++);
      value += (byte & ~DIGIT_RANGE) * weight;
      if (byte < DIGIT_RANGE) return value;
    }
  }
}
