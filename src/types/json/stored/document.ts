// A document is kept as its canonical text, so storing and fetching a whole one are little more than copies.
//
// A small one lies in its entry. A large one's entry has the handle of its table of `Parts`, and a reference to its
// root; there, each large array or object is a tree with short runs of text at its leaves. So a path costs a search
// of each large value on its way, and a scan of one short text at the end.

import { Slice } from '../../../base/bytes/slice';
import type { Handle } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import type { Value } from '../../../store/entries/value-type';
import { JsonNode } from './node';
import { Parts } from './parts';

export const MAX_INLINE_DOCUMENT_BYTES = 4096;
/** Of arrays and objects. Writes inside each other can pass the limit on one argument, up to this. */
export const MAX_DEPTH = 512;
const HANDLE_BYTES = 4;

export function entryBytesFor(rootText: Slice, parts: Parts | undefined): number {
  return (parts ? HANDLE_BYTES : 0) + rootText.length;
}

export class Document implements Value {
  readonly encoding = 'raw';
  readonly isSpent = false;
  /** Undefined for a small document. */
  readonly parts: Parts | undefined;

  constructor(readonly entry: Entry) {
    this.parts = entry.flags & OWNS_SLOTS ? new Parts(entry.storage, this.table) : undefined;
  }

  get root(): JsonNode {
    const { block, valueStart, valueLength } = this.entry;
    const skipped = this.parts ? HANDLE_BYTES : 0;
    return JsonNode.of(new Slice(block, valueStart + skipped, valueLength - skipped), this.parts);
  }

  /** No less than the length of its text. */
  get bytes(): number {
    return this.entry.valueLength + (this.parts?.bytes ?? 0);
  }

  /** What the entry says. */
  get table(): Handle {
    return this.entry.block.getInt32(this.entry.valueStart, true);
  }

  set table(table: Handle) {
    this.entry.block.setInt32(this.entry.valueStart, table, true);
  }

  /** Gives it another root, with parts of its own, and spends this view. If memory runs out, nothing has changed. */
  replace(rootText: Slice, parts: Parts | undefined): void {
    const { entry } = this;
    entry.resize(entryBytesFor(rootText, parts));
    rootText.copyTo(entry.block, entry.valueEnd - rootText.length);
    if (parts) this.table = parts.table;
    entry.flags = parts ? entry.flags | OWNS_SLOTS : entry.flags & ~OWNS_SLOTS;
    this.parts?.discard();
  }
}

export function visitSlots(
  entry: Entry,
  cursor: number,
  visit: SlotVisitor,
  visitPart: SlotVisitor = visit,
): number {
  if (!(entry.flags & OWNS_SLOTS)) return 0;
  if (cursor === 0) visitHandleAt(entry.block, entry.valueStart, visit);
  return (new Document(entry).parts as Parts).visitSlots(cursor, visitPart);
}
