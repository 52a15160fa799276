import { type Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes } from '../../base/bytes/varint';
import type { ReplyWriter } from '../../resp/writer';
import type { Storage } from '../../store/entries/storage';
import { replyWithStored } from '../../store/reply-stored';
import type { Rows } from '../../store/rows/rows';
import { touchStretch } from '../../store/touch';
import { DIGIT_RANGE, EntryFlag, entryAfter, entryBefore, headOf, MS_WEIGHT } from './entry-format';
import { countBelow, ID_BYTES, StreamId } from './id';
import { StreamNode } from './node';

const NONE = 0;
const MAX_TOUCHED_NODE_BYTES = 4096;

/** The last node that starts at or before the ID, or else the first. */
function nodeFor(nodes: Rows, id: StreamId): number {
  const index = countBelow(nodes, id);
  return index === 0 || (index < nodes.length && id.compareAt(nodes.block, nodes.at(index)) === 0)
    ? index
    : index - 1;
}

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
  private nodeStart = 0;
  /** Between the entries that have been passed and those to come, and where the latter end in this node. */
  private edge = 0;
  private farEdge = 0;
  /** The next byte to read. */
  private at = 0;
  /** The next of the node's shared field names, or NONE if the entry has its own. */
  private sharedField = NONE;

  constructor(
    private readonly storage: Storage,
    private readonly nodes: Rows,
    private readonly low: StreamId,
    private readonly high: StreamId,
    private readonly isReversed: boolean,
  ) {
    const from = isReversed ? high : low;
    const node = this.enterNode(nodeFor(nodes, from));
    if (node) this.edge = this.seek(node, from, isReversed ? 1 : 0);
  }

  /** Goes to the next entry, and returns whether there is one. */
  next(): boolean {
    const { isReversed } = this;
    do {
      if (this.edge === this.farEdge && !this.enterNode(this.nodeIndex + (isReversed ? -1 : 1))) return false;
      const { block, edge } = this;
      this.edge = isReversed ? entryBefore(block, edge) : entryAfter(block, edge);
      this.offset = isReversed ? this.edge : edge;
    } while (!this.read());
    return isReversed ? this.id.compare(this.low) >= 0 : this.id.compare(this.high) <= 0;
  }

  /** Whether the entry is the first in the whole stream. */
  get isAtFirstEntry(): boolean {
    return this.nodeIndex === 0 && this.offset === this.nodeStart;
  }

  /** Whether the entry has its node's fields. If so, its values can be read without them. */
  get sharesFields(): boolean {
    return this.sharedField !== NONE;
  }

  /** The entry's next field. Call this and `value` in turn. */
  field(): Slice {
    const length = readVarint(this.block, this.fieldAt);
    return new Slice(this.block, this.passField(length), length);
  }

  /** Good until the next value is read, since a stored integer is spelled out in a shared buffer. */
  value(): Slice {
    const value = this.storedValue();
    return typeof value === 'number' ? this.storage.digits(value) : value;
  }

  /** In place of `value`: a stored integer comes as a number. */
  storedValue(): Slice | number {
    const tag = this.readNatural();
    return tag & 1 ? (tag - 1) / 2 : new Slice(this.block, this.pass(tag >>> 1), tag >>> 1);
  }

  /** In place of `field` and `value`: writes them all as an array. */
  replyWithPairs(reply: ReplyWriter): void {
    const { block, fieldCount } = this;
    reply.array(fieldCount * 2);
    for (let i = 0; i < fieldCount; i++) {
      const length = readVarint(block, this.fieldAt);
      replyWithStored(reply, block, this.passField(length), length);
      const tag = this.readNatural();
      if (tag & 1) reply.bulkInteger((tag - 1) / 2);
      else replyWithStored(reply, block, this.pass(tag >>> 1), tag >>> 1);
    }
  }

  private get fieldAt(): number {
    return this.sharedField === NONE ? this.at : this.sharedField;
  }

  /** Steps over the next field, whose name has this length, and returns where that starts. */
  private passField(length: number): number {
    const start = this.fieldAt + varintBytes(length);
    if (this.sharedField === NONE) this.at = start + length;
    else this.sharedField = start + length;
    return start;
  }

  private pass(length: number): number {
    const { at } = this;
    this.at = (at + length) | 0;
    return at;
  }

  private enterNode(index: number): StreamNode | undefined {
    if (index < 0 || index >= this.nodes.length) return undefined;
    const node = new StreamNode(this.nodes, index);
    const { start, end } = node;
    this.nodeIndex = index;
    this.block = node.block;
    this.nodeId = node.firstId;
    this.nodeFields = node.fieldsStart;
    this.nodeStart = start;
    this.edge = this.isReversed ? end : start;
    this.farEdge = this.isReversed ? start : end;
    return node;
  }

  /**
   * The place after the node's entries that are below the ID, or with `slack` 1 not above it. It walks there from
   * the end that looks nearer, and makes no IDs on the way.
   */
  private seek(node: StreamNode, id: StreamId, slack: 0 | 1): number {
    const { block, nodeId } = this;
    const { start, end } = node;
    if (id.compare(nodeId) + slack <= 0) return start;
    if (node.isBelow(id)) return end;
    const { lastId } = node;
    const ms = id.msSince(nodeId);
    const lastMs = lastId.msSince(nodeId);
    const sequence = id.roundedSequence - (ms === 0 ? nodeId.roundedSequence : 0);
    const share =
      lastMs > 0 ? ms / lastMs : sequence / (lastId.roundedSequence - nodeId.roundedSequence) || 0;
    const guess = (start + (end - start) * Math.min(1, share)) | 0;
    if (end - start <= MAX_TOUCHED_NODE_BYTES)
      touchStretch(this.nodes.memory, block, share <= 0.5 ? start : end, guess);
    if (share <= 0.5) {
      let at = start;
      while (at < end && this.isBelow(at, id, ms, sequence, slack)) at = entryAfter(block, at);
      return at;
    }
    let at = end;
    while (at > start && !this.isBelow(entryBefore(block, at), id, ms, sequence, slack))
      at = entryBefore(block, at);
    return at;
  }

  /** `ms` and `sequence` are the ID as this node would store it. Where they are rounded, no stored number is near. */
  private isBelow(entry: number, id: StreamId, ms: number, sequence: number, slack: 0 | 1): boolean {
    this.at = headOf(this.block, entry);
    const head = this.readNatural();
    if (head & EntryFlag.WideId) return id.compareAt(this.block, this.at) + slack > 0;
    const entryMs = Math.floor(head / MS_WEIGHT);
    return entryMs === ms ? this.readNatural() < sequence + slack : entryMs < ms;
  }

  /** Reads up to the entry's first field, unless the entry is deleted. */
  private read(): boolean {
    const { block, nodeId, nodeFields } = this;
    this.at = headOf(block, this.offset);
    const head = this.readNatural();
    if (head & EntryFlag.Deleted) return false;
    if (head & EntryFlag.WideId) {
      this.id = StreamId.read(block, this.pass(ID_BYTES));
    } else {
      const ms = Math.floor(head / MS_WEIGHT);
      this.id = nodeId.later(ms, this.readNatural() + (ms === 0 ? nodeId.roundedSequence : 0));
    }
    if (head & EntryFlag.OwnFields) {
      this.fieldCount = this.readNatural() | 0;
      this.sharedField = NONE;
    } else {
      this.fieldCount = readVarint(block, nodeFields);
      this.sharedField = nodeFields + varintBytes(this.fieldCount);
    }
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
