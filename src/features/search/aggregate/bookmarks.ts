import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../../memory/memory';
import type { Contents } from '../indexing/contents';
import type { SearchIndex } from '../indexing/search-index';
import { NO_ID } from '../storage/names';

/** The slot starts with a mark for each document, and goes on with their keys. */
const SEQUENCE_AT = 0;
const KEY_AT = 8;
const KEY_LENGTH_AT = 12;
const MARK_BYTES = 16;

/** How a cursor finds its documents again: by key, since ids are reused. */
export class Bookmarks {
  private readonly memory: Memory;
  private readonly contents: Contents;
  private readonly handle: Handle;

  constructor(
    private readonly index: SearchIndex,
    docs: Int32Array,
    /** Is asked about a document that has been written since. */
    private readonly stillMatches: (key: string) => boolean,
    /** What the cursor holds on the JavaScript heap. The slot is so much larger, which counts it as used memory. */
    heapBytes: number,
  ) {
    const { documents } = index.contents;
    this.contents = index.contents;
    this.memory = index.engine.keyspace.storage.memory;
    let keyAt = docs.length * MARK_BYTES;
    this.handle = this.memory.allocate(
      docs.reduce((sum, doc) => sum + documents.keyOf(doc).length, keyAt + heapBytes),
    );
    const [block, start] = [this.memory.block(this.handle), offsetOf(this.handle)];
    docs.forEach((doc, order) => {
      const key = documents.keyOf(doc);
      const mark = start + order * MARK_BYTES;
      block.setFloat64(mark + SEQUENCE_AT, documents.sequenceOf(doc), true);
      block.setUint32(mark + KEY_AT, keyAt, true);
      block.setUint32(mark + KEY_LENGTH_AT, key.length, true);
      key.copyTo(block, start + keyAt);
      keyAt += key.length;
    });
  }

  /** NO_ID for a document that has gone, is due, or matches no more. */
  docAt(order: number): number {
    const { index, contents } = this;
    if (index.contents !== contents) return NO_ID;
    const [block, start] = [this.memory.block(this.handle), offsetOf(this.handle)];
    const mark = start + order * MARK_BYTES;
    const key = new Slice(
      block,
      start + block.getUint32(mark + KEY_AT, true),
      block.getUint32(mark + KEY_LENGTH_AT, true),
    );
    const doc = contents.documents.find(key);
    if (doc === NO_ID || index.liveness?.(doc) === false) return NO_ID;
    const isUnchanged = contents.documents.sequenceOf(doc) === block.getFloat64(mark + SEQUENCE_AT, true);
    return isUnchanged || this.stillMatches(key.toString()) ? doc : NO_ID;
  }

  free(): void {
    this.memory.free(this.handle);
  }
}
