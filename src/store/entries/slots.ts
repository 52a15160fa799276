// Measuring, copying, compacting and freeing a value. All four follow from its type's one way to visit its slots.

import { type Block, copyBytes } from '../../base/bytes/block';
import { type Handle, type Memory, NULL } from '../../memory/memory';
import type { Reclaimable } from '../../memory/reclaimer';
import { Entry, NO_OWNER } from './entry';
import { OWNS_SLOTS, VALUE_FLAGS_MASK } from './entry-layout';
import type { Storage } from './storage';

/** Returns the handle to keep in this one's place: the same, or that of a slot with the same bytes. */
export type SlotVisitor = (handle: Handle) => Handle;

export interface SlotOwner {
  /**
   * For an entry with the OWNS_SLOTS flag: passes a few hundred of the value's slots through the visitor, from a
   * cursor that starts at 0, and returns the next cursor, or 0 at the end.
   *
   * - Visit a slot before reading or writing it, then store and use the handle that comes back. So a copy's
   *   children are replaced in the copy of their parent.
   * - If the value is left alone between calls, each slot is visited exactly once. If it is changed, slots may be
   *   missed or repeated, but any cursor must be safe to go on from.
   */
  visitSlots?(entry: Entry, cursor: number, visit: SlotVisitor): number;
}

const HANDLES_PER_CHUNK = 4096;

/** Off the heap once it is long: a value may have millions of slots. */
class HandleList {
  private recent: Handle[] = [];
  private readonly chunks: Int32Array[] = [];

  add(handle: Handle): Handle {
    if (this.recent.push(handle) === HANDLES_PER_CHUNK)
      this.chunks.push(new Int32Array(this.recent.splice(0)));
    return handle;
  }

  /** Returns whether that was all. */
  free(memory: Memory, count: number): boolean {
    for (let left = count; left > 0; left--) {
      if (this.recent.length === 0) {
        if (this.chunks.length === 0) return true;
        this.recent = Array.from(this.chunks.pop() as Int32Array);
      }
      memory.free(this.recent.pop() as Handle);
    }
    return false;
  }
}

function visitAll(entry: Entry, type: SlotOwner, visit: SlotVisitor, isDone?: () => boolean): void {
  if (!(entry.flags & OWNS_SLOTS)) return;
  let cursor = 0;
  do cursor = type.visitSlots?.(entry, cursor, visit) ?? 0;
  while (cursor !== 0 && !isDone?.());
}

/** The memory that the key and its value hold. Counting may stop once it has passed `enough`. */
export function bytesOf(entry: Entry, type: SlotOwner, enough: number = Infinity): number {
  const { memory } = entry.storage;
  let bytes = memory.capacity(entry.handle);
  const count: SlotVisitor = (handle) => {
    bytes += memory.capacity(handle);
    return handle;
  };
  visitAll(entry, type, count, () => bytes > enough);
  return bytes;
}

/**
 * After an entry's bytes were copied from another's: gives it slots of its own. If memory runs out, it owns none,
 * and is good only for freeing.
 */
export function duplicateSlots(entry: Entry, type: SlotOwner): void {
  if (!(entry.flags & OWNS_SLOTS)) return;
  const { memory } = entry.storage;
  const copies = new HandleList();
  try {
    visitAll(entry, type, (handle) => copies.add(memory.duplicate(handle)));
  } catch (error) {
    copies.free(memory, Infinity);
    entry.flags &= ~OWNS_SLOTS;
    throw error;
  }
}

/** Gives an entry whose value owns no slots a copy of another's value. If memory runs out, it is good only for freeing. */
export function duplicateValue(source: Entry, target: Entry, type: SlotOwner): void {
  aliasValue(source, target);
  duplicateSlots(target, type);
}

/** Gives the target, which owns no slots, the source's value. Both then own the same slots. */
export function aliasValue(source: Entry, target: Entry): void {
  const start = target.resize(source.valueLength);
  copyBytes(source.block, source.valueStart, target.block, start, source.valueLength);
  target.flags = (target.flags & ~VALUE_FLAGS_MASK) | (source.flags & VALUE_FLAGS_MASK);
}

/** Finds all slots before it frees any, since the way to one leads through others. */
class Garbage implements Reclaimable {
  private readonly found = new HandleList();
  /** Undefined once all are found. */
  private cursor: number | undefined = 0;

  constructor(
    private readonly entry: Entry,
    private readonly type: SlotOwner,
  ) {
    this.found.add(entry.handle);
  }

  dismantle(count: number): boolean {
    if (this.cursor !== undefined) {
      this.cursor = this.type.visitSlots?.(this.entry, this.cursor, (it) => this.found.add(it)) || undefined;
    }
    return this.cursor === undefined && this.found.free(this.entry.storage.memory, count);
  }
}

/** Frees the slot of an entry that nothing refers to, and its value's: at once if few, and otherwise in slices. */
export function discard(storage: Storage, handle: Handle, type: SlotOwner): void {
  const entry = Entry.open(storage, NO_OWNER, handle);
  if (entry.flags & OWNS_SLOTS) storage.reclaimer.discard(new Garbage(entry, type));
  else storage.memory.free(handle);
}

/** Drops the value, and gives the entry arbitrary bytes with none of its type's flags. Returns where they start. */
export function dropValue(entry: Entry, type: SlotOwner, length: number): number {
  if (entry.flags & OWNS_SLOTS) discard(entry.storage, entry.leaveSlot(length), type);
  else entry.resize(length);
  entry.retype(entry.typeCode);
  return entry.valueStart;
}

/** Visits the handle that is stored at this place, unless that is NULL, and returns the one that is there now. */
export function visitHandleAt(block: Block, at: number, visit: SlotVisitor): Handle {
  const stored = block.getInt32(at, true);
  if (stored === NULL) return NULL;
  const handle = visit(stored);
  if (handle !== stored) block.setInt32(at, handle, true);
  return handle;
}
