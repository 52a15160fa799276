import { INT32_MAX, parseInt64 } from '../base/int64';
import type { Slice } from '../base/slice';
import { offsetOf } from '../memory/memory';
import type { Entry } from './entry';
import { Form } from './entry-layout';
import { TypeCode, type Value, type ValueType } from './value-type';

/** A longer string gets a slot of its own, so that EXPIRE and RENAME need not copy it. */
export const MAX_INLINE_STRING_BYTES = 1024;
/** Redis calls a string up to this length "embstr". */
const MAX_EMBSTR_BYTES = 44;
/** A growing blob takes this much more than it needs, so that repeated appends cost linear time. */
const BLOB_GROWTH = 1.25;

/** A string, a bitmap or a HyperLogLog. Its entry's variant bit says that it has been edited in place. */
export class StringValue implements Value {
  constructor(readonly entry: Entry) {}

  get isSpent(): boolean {
    return false;
  }

  /** The stored bytes themselves: after `db.write`, they may be changed in place. */
  get bytes(): Slice {
    return this.entry.content;
  }

  get encoding(): string {
    const { bytes } = this;
    if (this.entry.variant || bytes.length > MAX_EMBSTR_BYTES) return 'raw';
    return parseInt64(bytes) === undefined ? 'embstr' : 'int';
  }

  /** `content` must not be a slice of this value. */
  assign(content: Slice): void {
    const { entry } = this;
    if (content.length > MAX_INLINE_STRING_BYTES) {
      this.assignBlob(content);
    } else {
      entry.releaseValue();
      const at = entry.becomeInline(content.length);
      content.copyTo(entry.block, at);
    }
    entry.variant = false;
  }

  /** Cuts the string, or extends it with zero bytes, and returns its bytes. */
  resize(length: number): Slice {
    const { entry } = this;
    const oldLength = this.bytes.length;
    entry.variant = true;
    if (length === oldLength) return this.bytes;
    if (entry.form === Form.Inline && length <= MAX_INLINE_STRING_BYTES) {
      const kept = Math.min(length, oldLength);
      entry.splice(kept, oldLength - kept, length - kept);
    } else {
      this.resizeBlob(length);
    }
    const { bytes } = this;
    if (length > oldLength) bytes.block.bytes.fill(0, bytes.start + oldLength, bytes.start + length);
    return bytes;
  }

  /** Writes bytes at an offset, extending the string as far as they need. */
  overwrite(offset: number, patch: Slice): void {
    const { block, start } = this.resize(Math.max(this.bytes.length, offset + patch.length));
    patch.copyTo(block, start + offset);
  }

  private assignBlob(content: Slice): void {
    const { entry } = this;
    const { memory } = entry.storage;
    const reusable = entry.form === Form.Blob && memory.suits(entry.blob, content.length);
    const blob = reusable ? entry.blob : memory.allocate(content.length);
    content.copyTo(memory.block(blob), offsetOf(blob));
    if (!reusable) entry.releaseValue();
    entry.becomeBlob(blob, content.length);
  }

  private resizeBlob(length: number): void {
    const { entry, bytes } = this;
    const { memory } = entry.storage;
    if (entry.form === Form.Blob && length <= memory.capacity(entry.blob)) {
      return entry.becomeBlob(entry.blob, length);
    }
    const blob = memory.allocate(
      Math.min(INT32_MAX, Math.max(length, Math.floor(bytes.length * BLOB_GROWTH))),
    );
    bytes.copyTo(memory.block(blob), offsetOf(blob));
    entry.releaseValue();
    entry.becomeBlob(blob, length);
  }
}

export const STRING: ValueType<StringValue> = {
  code: TypeCode.String,
  emptyBytes: 0,
  open: (entry) => new StringValue(entry),
};
