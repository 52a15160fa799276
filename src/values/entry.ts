import { type Block, copyBytes, moveBytes } from '../base/block';
import { Slice } from '../base/slice';
import { type Handle, offsetOf } from '../memory/memory';
import {
  entryBytes,
  FORM_MASK,
  Form,
  MARK,
  TIMED,
  TYPE_MASK,
  VALUE_LENGTH_AT,
  VARIANT,
  writeHeader,
} from './entry-layout';
import { LARGE_VALUE_OBJECT_BYTES, type LargeValue } from './large-values';
import type { Storage } from './storage';
import type { TypeCode } from './value-type';

const ID_BYTES = 4;
const BLOB_BYTES = 8;
const BLOB_LENGTH_AT = 4;

/** The table that an entry is in. */
export interface EntryOwner {
  readonly storage: Storage;
  /** The entry's slot has been copied to a new one; the old one is freed next. */
  moved(entry: Entry, from: Handle): void;
  /** The earliest deadline among the value's members is now this. */
  scheduleMembers(entry: Entry, deadline: number): void;
}

/**
 * A view of one key's slot, for the length of a command. A value that changes size may move to another slot:
 * the view that changed it follows, but any other view of that key, and any slice of its bytes, goes stale.
 * So a command whose source and destination may be the same key opens it once.
 */
export class Entry {
  /** False while the value is being built, before it takes its key's place. */
  indexed = true;

  constructor(
    readonly owner: EntryOwner,
    readonly key: Slice,
    public handle: Handle,
    public block: Block,
    /** Where the value's bytes are in `block`. */
    public valueStart: number,
  ) {}

  get storage(): Storage {
    return this.owner.storage;
  }

  get flags(): number {
    return this.block.getUint8(offsetOf(this.handle));
  }

  get type(): TypeCode {
    return this.flags & TYPE_MASK;
  }

  get form(): Form {
    return this.flags & FORM_MASK;
  }

  get isTimed(): boolean {
    return (this.flags & TIMED) !== 0;
  }

  /** One bit whose meaning is up to the type. */
  get variant(): boolean {
    return (this.flags & VARIANT) !== 0;
  }

  set variant(on: boolean) {
    this.setFlags(VARIANT, on ? VARIANT : 0);
  }

  /** One bit for a running snapshot; a new entry takes it from its table. */
  get mark(): boolean {
    return (this.flags & MARK) !== 0;
  }

  set mark(on: boolean) {
    this.setFlags(MARK, on ? MARK : 0);
  }

  /** 24 bits about the key's use, for eviction. */
  get access(): number {
    return this.block.getInt32(offsetOf(this.handle), true) >>> 8;
  }

  set access(value: number) {
    this.block.setInt32(offsetOf(this.handle), (value << 8) | this.flags, true);
  }

  get valueLength(): number {
    return this.block.getUint16(offsetOf(this.handle) + VALUE_LENGTH_AT, true);
  }

  /** For `Form.Large`. */
  get large(): LargeValue {
    return this.storage.largeValues.get(this.block.getInt32(this.valueStart, true));
  }

  /** For `Form.Blob`. */
  get blob(): Handle {
    return this.block.getInt32(this.valueStart, true);
  }

  /** The inline bytes, or the blob's. */
  get content(): Slice {
    if (this.form !== Form.Blob) return new Slice(this.block, this.valueStart, this.valueLength);
    const length = this.block.getInt32(this.valueStart + BLOB_LENGTH_AT, true);
    return new Slice(this.storage.memory.block(this.blob), offsetOf(this.blob), length);
  }

  /** All the memory that the key and its value hold. */
  get bytes(): number {
    const { memory } = this.storage;
    const slotBytes = memory.capacity(this.handle);
    if (this.form === Form.Inline) return slotBytes;
    if (this.form === Form.Blob) return slotBytes + memory.capacity(this.blob);
    return slotBytes + LARGE_VALUE_OBJECT_BYTES + this.large.bytes;
  }

  /**
   * At `at` in the inline value, turns `removed` bytes into `inserted` arbitrary ones. Returns where those
   * start in `block`, which may be a new one. The value must stay within MAX_INLINE_BYTES.
   */
  splice(at: number, removed: number, inserted: number): number {
    if (removed !== inserted) this.resize(at, removed, inserted);
    return this.valueStart + at;
  }

  /** Replaces the value with `length` arbitrary inline bytes, without freeing what it referred to. */
  becomeInline(length: number): number {
    this.setFlags(FORM_MASK, Form.Inline);
    return this.splice(0, this.valueLength, length);
  }

  becomeLarge(value: LargeValue): void {
    const at = this.becomeInline(ID_BYTES);
    this.block.setInt32(at, this.storage.largeValues.add(value), true);
    this.setFlags(FORM_MASK, Form.Large);
  }

  becomeBlob(blob: Handle, length: number): void {
    const at = this.becomeInline(BLOB_BYTES);
    this.block.setInt32(at, blob, true);
    this.block.setInt32(at + BLOB_LENGTH_AT, length, true);
    this.setFlags(FORM_MASK, Form.Blob);
  }

  /** Frees the blob or large value, if there is one. Follow with a `become…`, or free the slot. */
  releaseValue(): void {
    const { form, storage } = this;
    if (form === Form.Inline) return;
    const reference = this.block.getInt32(this.valueStart, true);
    this.setFlags(FORM_MASK, Form.Inline);
    if (form === Form.Blob) storage.memory.free(reference);
    else storage.reclaimer.discard(storage.largeValues.remove(reference));
  }

  /** After its bytes were copied from another entry: gets a blob or large value of its own. */
  unshareValue(): void {
    if (this.form === Form.Large) {
      this.becomeLarge(this.large.clone());
    } else if (this.form === Form.Blob) {
      const { content } = this;
      const { memory } = this.storage;
      const blob = memory.allocate(content.length);
      content.copyTo(memory.block(blob), offsetOf(blob));
      this.becomeBlob(blob, content.length);
    }
  }

  /** Makes room for heap positions. */
  becomeTimed(): void {
    const { block, valueStart, valueLength } = this;
    const { memory } = this.storage;
    const keyLength = this.key.length;
    const head = block.getInt32(offsetOf(this.handle), true) | TIMED;
    const handle = memory.allocate(entryBytes(head, keyLength, valueLength));
    const keyStart = writeHeader(memory.block(handle), offsetOf(handle), head, keyLength, valueLength);
    copyBytes(block, valueStart - keyLength, memory.block(handle), keyStart, keyLength + valueLength);
    this.moveTo(handle, keyStart + keyLength);
  }

  /** Follows a copy of the slot, and frees the old one. */
  private moveTo(handle: Handle, valueStart: number): void {
    const from = this.handle;
    const { memory } = this.storage;
    this.handle = handle;
    this.block = memory.block(handle);
    this.valueStart = valueStart;
    this.owner.moved(this, from);
    memory.free(from);
  }

  private resize(at: number, removed: number, inserted: number): void {
    const { block, valueStart, valueLength } = this;
    const { memory } = this.storage;
    const offset = offsetOf(this.handle);
    const headBytes = valueStart - offset + at;
    const tailBytes = valueLength - at - removed;
    const total = headBytes + inserted + tailBytes;
    if (memory.suits(this.handle, total)) {
      moveBytes(block, valueStart + at + removed, valueStart + at + inserted, tailBytes);
    } else {
      const handle = memory.allocate(total);
      const target = memory.block(handle);
      copyBytes(block, offset, target, offsetOf(handle), headBytes);
      copyBytes(block, valueStart + at + removed, target, offsetOf(handle) + headBytes + inserted, tailBytes);
      this.moveTo(handle, offsetOf(handle) + valueStart - offset);
    }
    this.block.setUint16(offsetOf(this.handle) + VALUE_LENGTH_AT, valueLength - removed + inserted, true);
  }

  setFlags(mask: number, flags: number): void {
    this.block.setUint8(offsetOf(this.handle), (this.flags & ~mask) | flags);
  }
}
