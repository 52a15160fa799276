import { Slice } from '../../base/bytes/slice';
import { INT32_MAX, parseInt64 } from '../../base/numbers/int64';
import { type Handle, offsetOf } from '../../memory/memory';
import type { Entry } from '../../store/entries/entry';
import { FIRST_TYPE_FLAG, OWNS_SLOTS } from '../../store/entries/entry-layout';
import type { Value } from '../../store/entries/value-type';

/** A longer string gets a slot of its own, so that EXPIRE and RENAME need not copy it. */
export const MAX_INLINE_STRING_BYTES = 4096;
/** The entry's value is then that slot's handle and the string's length. */
export const REFERENCE_BYTES = 8;
const LENGTH_AT = 4;
/** It has been changed in place, which Redis shows as the encoding "raw". */
const EDITED = FIRST_TYPE_FLAG;
/** Redis calls a string up to this length "embstr". */
const MAX_EMBSTR_BYTES = 44;
/** A growing slot takes this much more than it needs, so that repeated appends cost linear time. */
const GROWTH = 1.25;

/** The stored bytes themselves: after `db.write`, they may be changed in place. */
export function contentOf(entry: Entry): Slice {
  const { block, valueStart } = entry;
  if (!(entry.flags & OWNS_SLOTS)) return new Slice(block, valueStart, entry.valueLength);
  const slot = block.getInt32(valueStart, true);
  return new Slice(
    entry.storage.memory.block(slot),
    offsetOf(slot),
    block.getInt32(valueStart + LENGTH_AT, true),
  );
}

/** A string, a bitmap or a HyperLogLog. */
export class StringValue implements Value {
  constructor(readonly entry: Entry) {}

  get isSpent(): boolean {
    return false;
  }

  get isEdited(): boolean {
    return (this.entry.flags & EDITED) !== 0;
  }

  get bytes(): Slice {
    return contentOf(this.entry);
  }

  get size(): number {
    return this.bytes.length;
  }

  get encoding(): string {
    const { bytes } = this;
    if (this.isEdited || bytes.length > MAX_EMBSTR_BYTES) return 'raw';
    return parseInt64(bytes) === undefined ? 'embstr' : 'int';
  }

  /** `content` must not be a slice of this value. If memory runs out, nothing has changed. */
  assign(content: Slice): void {
    const { entry, slot } = this;
    const { memory } = entry.storage;
    if (content.length > MAX_INLINE_STRING_BYTES) {
      const isReusable = slot !== undefined && memory.suits(slot, content.length);
      this.refer(isReusable ? slot : memory.allocate(content.length), content.length);
      const { block, start } = this.bytes;
      content.copyTo(block, start);
    } else {
      const at = entry.resize(content.length);
      content.copyTo(entry.block, at);
      if (slot !== undefined) memory.free(slot);
      entry.flags &= ~OWNS_SLOTS;
    }
    entry.flags &= ~EDITED;
  }

  /** Cuts the string, or extends it with zero bytes, and returns its bytes. The caller may fill those from `zeroEnd` on. */
  resize(length: number, zeroEnd: number = length): Slice {
    const { entry } = this;
    const oldLength = this.bytes.length;
    entry.flags |= EDITED;
    if (length === oldLength) return this.bytes;
    if (this.slot === undefined && length <= MAX_INLINE_STRING_BYTES) {
      const kept = Math.min(length, oldLength);
      entry.splice(kept, oldLength - kept, length - kept);
    } else {
      this.resizeSlot(length);
    }
    const { bytes } = this;
    if (zeroEnd > oldLength) bytes.block.bytes.fill(0, bytes.start + oldLength, bytes.start + zeroEnd);
    return bytes;
  }

  /** Writes bytes at an offset, extending the string as far as they need. */
  overwrite(offset: number, patch: Slice): void {
    const { block, start } = this.resize(Math.max(this.bytes.length, offset + patch.length), offset);
    patch.copyTo(block, start + offset);
  }

  /** Takes over a slot that has `length` bytes of content, and frees the one that it had. */
  refer(slot: Handle, length: number): void {
    const { entry, slot: old } = this;
    const at = entry.resize(REFERENCE_BYTES);
    entry.block.setInt32(at, slot, true);
    entry.block.setInt32(at + LENGTH_AT, length, true);
    entry.flags |= OWNS_SLOTS;
    if (old !== undefined && old !== slot) entry.storage.memory.free(old);
  }

  private get slot(): Handle | undefined {
    const { entry } = this;
    return entry.flags & OWNS_SLOTS ? entry.block.getInt32(entry.valueStart, true) : undefined;
  }

  private resizeSlot(length: number): void {
    const { slot, bytes } = this;
    const { memory } = this.entry.storage;
    if (slot !== undefined && length <= memory.capacity(slot)) return this.refer(slot, length);
    const grown = memory.allocate(Math.min(INT32_MAX, Math.max(length, Math.floor(bytes.length * GROWTH))));
    bytes.copyTo(memory.block(grown), offsetOf(grown));
    this.refer(grown, length);
  }
}
