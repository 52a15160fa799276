import type { Int64 } from '../../base/int64';
import { Slice } from '../../base/slice';
import { readVarint, varintBytes } from '../../base/varint';
import { readSized } from '../sized-bytes';
import type { Storage } from '../storage';
import type { ChunkList } from './chunk-list';
import { ID_BYTES, StreamId } from './id';
import { DIGIT_RANGE, EntryFlag, StreamNode } from './node';

/**
 * Walks the entries between two IDs, both included. It is good until the stream's entries are next changed.
 *
 *     while (cursor.next()) for (let i = 0; i < cursor.fieldCount; i++) use(cursor.field(), cursor.value());
 */
export class EntryCursor {
  id: StreamId = StreamId.MIN;
  fieldCount = 0;
  /** Where the entry is: the index of its node, and its offset there. */
  nodeIndex: number;
  offset = 0;
  private node: StreamNode | undefined = undefined;
  private nodeMs: Int64 = 0;
  /** Going forward, the next entry in the node. */
  private following = 0;
  /** Going backward, the node's entries that are still to come: they link only forward. */
  private readonly earlier: number[] | undefined;
  private isInRange = false;
  private at = 0;
  /** The next of the node's shared field names, or 0 if the entry has its own. */
  private sharedFieldAt = 0;

  constructor(
    private readonly storage: Storage,
    private readonly nodes: ChunkList,
    private readonly low: StreamId,
    private readonly high: StreamId,
    isReversed: boolean,
  ) {
    this.earlier = isReversed ? [] : undefined;
    this.nodeIndex = nodes.indexFor(isReversed ? high : low);
    this.enterNode();
  }

  /** Goes to the next entry, and returns whether there is one. */
  next(): boolean {
    const { earlier, low, high } = this;
    while (this.node) {
      if (!this.step(this.node)) {
        this.nodeIndex += earlier ? -1 : 1;
        this.enterNode();
      } else if (this.read(this.node)) {
        this.isInRange ||= earlier ? this.id.compare(high) <= 0 : this.id.compare(low) >= 0;
        if (this.isInRange) return earlier ? this.id.compare(low) >= 0 : this.id.compare(high) <= 0;
      }
    }
    return false;
  }

  /** The entry's next field. Call this and `value` in turn. */
  field(): Slice {
    const name = readSized((this.node as StreamNode).block, this.sharedFieldAt || this.at);
    if (this.sharedFieldAt) this.sharedFieldAt = name.start + name.length;
    else this.at = name.start + name.length;
    return name;
  }

  /** Good until the next value is read, since a stored integer is spelled out in a shared buffer. */
  value(): Slice {
    const node = this.node as StreamNode;
    const tag = this.readNatural(node);
    if (tag & 1) return this.storage.digits((tag - 1) / 2);
    const length = tag >>> 1;
    this.at += length;
    return new Slice(node.block, this.at - length, length);
  }

  private enterNode(): void {
    const { nodes, nodeIndex, earlier } = this;
    this.node = undefined;
    if (nodeIndex < 0 || nodeIndex >= nodes.size) return;
    const node = new StreamNode(nodes.memory, nodes.at(nodeIndex));
    this.node = node;
    this.nodeMs = node.firstId.ms;
    if (!earlier) this.following = this.isInRange ? node.start : this.skipBelow(node, this.low);
    else
      for (let entry = node.start, { end } = node; entry < end; entry = node.after(entry))
        earlier.push(entry);
  }

  /** The quick part of a seek: passes the entries that are surely below the ID, without making IDs of them. */
  private skipBelow(node: StreamNode, { ms, sequence }: StreamId): number {
    const { block, end } = node;
    let entry = node.start;
    if (typeof ms === 'bigint' || typeof sequence === 'bigint' || typeof this.nodeMs === 'bigint')
      return entry;
    const target = ms - this.nodeMs;
    while (entry < end && !(block.getUint8(entry) & EntryFlag.WideId)) {
      this.at = entry + 1;
      const following = this.readNatural(node) + this.at;
      const msInNode = this.readNatural(node);
      if (msInNode > target || (msInNode === target && this.readNatural(node) >= sequence)) break;
      entry = following;
    }
    return entry;
  }

  private step(node: StreamNode): boolean {
    if (this.earlier) {
      this.offset = this.earlier.pop() ?? 0;
      return this.offset !== 0;
    }
    if (this.following >= node.end) return false;
    this.offset = this.following;
    this.following = node.after(this.offset);
    return true;
  }

  /** Reads up to the entry's first field, unless the entry is deleted. */
  private read(node: StreamNode): boolean {
    const { block } = node;
    const flags = block.getUint8(this.offset);
    if (flags & EntryFlag.Deleted) return false;
    this.at = this.offset + 1;
    this.readNatural(node);
    if (flags & EntryFlag.WideId) {
      this.id = StreamId.read(block, this.at);
      this.at += ID_BYTES;
    } else {
      this.id = new StreamId((this.nodeMs as number) + this.readNatural(node), this.readNatural(node));
    }
    const hasOwnFields = flags & EntryFlag.OwnFields;
    this.fieldCount = hasOwnFields ? this.readNatural(node) : readVarint(block, node.fieldsStart);
    this.sharedFieldAt = hasOwnFields ? 0 : node.fieldsStart + varintBytes(this.fieldCount);
    return true;
  }

  private readNatural({ block }: StreamNode): number {
    let byte = block.getUint8(this.at++);
    if (byte < DIGIT_RANGE) return byte;
    let value = byte - DIGIT_RANGE;
    for (let weight = DIGIT_RANGE; byte >= DIGIT_RANGE; weight *= DIGIT_RANGE) {
      byte = block.getUint8(this.at++);
      value += (byte & ~DIGIT_RANGE) * weight;
    }
    return value;
  }
}
