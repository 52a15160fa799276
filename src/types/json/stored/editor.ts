// Changes one document: all that a command does, or nothing. The entry stays as it is until `commit`, and the parts
// keep a journal. Values come as canonical text, and each edit leaves all nodes stale.

import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { type Handle, NULL, offsetOf } from '../../../memory/memory';
import type { Storage } from '../../../store/entries/storage';
import { isOpening } from '../text/characters';
import { MAX_NESTING } from '../text/parser';
import { copyAll, joined, lengthOf } from '../text/strings';
import type { Work } from '../work';
import { type Document, entryBytesFor, MAX_DEPTH, MAX_INLINE_DOCUMENT_BYTES } from './document';
import { MAX_SMALL_BYTES, release, releaseItems, storeLarge } from './large-values';
import { NameIndex } from './name-index';
import { JsonNode } from './node';
import { COMMA_TEXT } from './pages';
import { Parts } from './parts';
import type { Place } from './places';
import type { Tree } from './tree';

/** Its text must fit in one string of a snapshot, and in one reply. */
const MAX_DOCUMENT_BYTES = 2 ** 30;
const TOO_LARGE = new ReplyError('ERR JSON document is too large');
const TOO_DEEP = new ReplyError('ERR recursion limit exceeded');

const EMPTY_ARRAY = Slice.of('[]');
const EMPTY_OBJECT = Slice.of('{}');

export class Editor {
  edits = 0;
  /** Whether the key counts as written, which it may with no edit. */
  isTouched = false;
  private parts: Parts | undefined;
  /** The root's text or reference, once that has changed. The parts are then new too. */
  private rootText: Slice | undefined = undefined;
  /** Holds that text, if it was put together here. */
  private rootSlot: Handle = NULL;
  private reservedBytes = 0;

  constructor(
    private readonly storage: Storage,
    /** For a new key, it is given after the edits. */
    public document: Document | undefined,
    private readonly work: Work,
  ) {
    this.parts = document?.parts;
  }

  get root(): JsonNode {
    return this.rootText ? JsonNode.of(this.rootText, this.parts) : (this.document as Document).root;
  }

  /** The length of the entry's value, if the root has changed. */
  get entryBytes(): number {
    return this.rootText ? entryBytesFor(this.rootText, this.parts) : 0;
  }

  /** What is at the place now, if anything is. */
  find(place: Place): JsonNode | undefined {
    if (place.edits === this.edits) return place.node;
    return place.parent ? this.childOf(this.find(place.parent), place.step) : this.root;
  }

  replaceRoot(text: Slice): void {
    this.setRoot([text]);
    this.endEdit();
  }

  replace(node: JsonNode, text: Slice): void {
    if (!node.parent) return this.replaceRoot(text);
    this.beginEdit(node.parent, [text]);
    if (node.parts) release(node.parts, node.block, node.end);
    this.spliceText(node, node.start, node.end, [text]);
    this.endEdit();
  }

  empty(container: JsonNode): void {
    this.replace(container, container.isArray ? EMPTY_ARRAY : EMPTY_OBJECT);
  }

  /** Takes at least one value. */
  insert(array: JsonNode, index: number, values: readonly Slice[]): void {
    this.beginEdit(array, values);
    if (array.isLarge) {
      const stored = values.map((value) => this.stored([value]));
      array.tree.splice(index, index, (items) => {
        for (const pieces of stored) items.add(pieces);
      });
    } else {
      this.insertText(array, array.at(index), values.flatMap((value) => [COMMA_TEXT, value]).slice(1));
    }
    this.endEdit();
  }

  /** Takes the text of a name that the object does not have. */
  addMember(object: JsonNode, name: string, value: Slice): void {
    const label = Slice.of(`${name}:`);
    this.beginEdit(object, [label, value]);
    if (object.isLarge) {
      const { tree } = object;
      const stored = this.stored([value]);
      tree.splice(tree.size, tree.size, (items) => items.add([label, ...stored]));
      new NameIndex(tree).add(tree.size - 1);
    } else {
      this.insertText(object, undefined, [label, value]);
    }
    this.endEdit();
  }

  /** Removes all other elements. */
  keepRange(array: JsonNode, from: number, to: number): void {
    const { size } = array;
    this.isTouched = true;
    if (to - from === size) return;
    if (from === to) return this.empty(array);
    this.beginEdit(array, []);
    if (array.isLarge) {
      const { tree } = array;
      if (to < size) removeItems(tree, to, size);
      if (from > 0) removeItems(tree, 0, from);
    } else {
      const kept = textBetween(array, (array.at(from) as JsonNode).start, (array.at(to - 1) as JsonNode).end);
      this.spliceText(array, array.start + 1, array.end - 1, [kept]);
    }
    this.endEdit();
  }

  /** Not for the root. As in Redis, an object's last member takes the place of one that goes. */
  remove(node: JsonNode): void {
    const parent = node.parent as JsonNode;
    if (parent.size === 1) return this.empty(parent);
    this.beginEdit(parent, []);
    if (!parent.isLarge) this.removeText(parent, node);
    else if (parent.isArray) removeItems(parent.tree, node.position, node.position + 1);
    else removeMember(parent, node);
    this.endEdit();
  }

  /** Makes sure that `commit` cannot fail. No edit may follow. */
  reserve(): void {
    const { entry } = this.document as Document;
    const growth = Math.max(0, this.entryBytes - entry.valueLength);
    entry.splice(entry.valueLength, 0, growth);
    this.reservedBytes = growth;
  }

  /** If it fails, `rollBack` must follow. */
  commit(): void {
    const { document, parts, rootText } = this;
    if (rootText) {
      (document as Document).replace(rootText, parts);
      this.freeRootSlot();
    } else if (parts) {
      parts.commit();
      (document as Document).table = parts.table;
    }
  }

  /** Rolls back if the action throws. */
  attempt<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  rollBack(): void {
    this.dropParts();
    this.freeRootSlot();
    const entry = this.document?.entry;
    entry?.splice(entry.valueLength - this.reservedBytes, this.reservedBytes, 0);
  }

  private childOf(parent: JsonNode | undefined, step: number | string): JsonNode | undefined {
    if (!parent) return undefined;
    this.work.visit(parent);
    if (typeof step === 'string') return parent.member(step);
    return parent.isArray ? parent.at(step) : undefined;
  }

  /** For a change to a container's children that brings in these texts. */
  private beginEdit(container: JsonNode, added: readonly Slice[]): void {
    let depth = 0;
    for (let node: JsonNode | undefined = container; node; node = node.parent) depth++;
    if (depth + MAX_NESTING > MAX_DEPTH && added.some((text) => isOpening(text.byteAt(0)))) throw TOO_DEEP;
    this.work.spendBytes(lengthOf(added));
    if (this.edits === 0) this.parts?.begin();
  }

  private endEdit(): void {
    this.edits++;
    this.isTouched = true;
    this.parts?.sweep();
    if (this.parts && this.parts.bytes > MAX_DOCUMENT_BYTES && this.work.isBounded) throw TOO_LARGE;
  }

  /** In a small container, before a child or at the end. */
  private insertText(container: JsonNode, before: JsonNode | undefined, pieces: readonly Slice[]): void {
    if (before)
      return this.spliceText(container, before.itemStart, before.itemStart, [...pieces, COMMA_TEXT]);
    const closing = container.end - 1;
    const isEmpty = closing === container.start + 1;
    this.spliceText(container, closing, closing, isEmpty ? pieces : [COMMA_TEXT, ...pieces]);
  }

  private removeText(container: JsonNode, node: JsonNode): void {
    if (node.end === container.end - 1) return this.spliceText(container, node.itemStart - 1, node.end, []);
    if (container.isArray) return this.spliceText(container, node.start, node.end + 1, []);
    const last = container.at(container.size - 1) as JsonNode;
    const pieces = [
      textBetween(last, last.itemStart, last.end),
      textBetween(node, node.end, last.itemStart - 1),
    ];
    this.spliceText(container, node.itemStart, last.end, pieces);
  }

  /** Replaces some or all of a node's text, by rewriting the root or the leaf's item that it is a part of. */
  private spliceText(node: JsonNode, start: number, end: number, inserted: readonly Slice[]): void {
    let cell = node;
    while (cell.parent && !cell.parent.isLarge) cell = cell.parent;
    const isWhole = start === cell.start && end === cell.end;
    const pieces = isWhole
      ? inserted
      : [textBetween(cell, cell.start, start), ...inserted, textBetween(cell, end, cell.end)];
    if (!cell.parent) return this.setRoot(pieces);
    const item = [textBetween(cell, cell.itemStart, cell.start), ...this.stored(pieces)];
    cell.parent.tree.splice(cell.position, cell.position + 1, (items) => items.add(item));
  }

  /** What a leaf holds for a value. */
  private stored(pieces: readonly Slice[]): readonly Slice[] {
    return lengthOf(pieces) > MAX_SMALL_BYTES ? [storeLarge(this.parts as Parts, joined(pieces))] : pieces;
  }

  private setRoot(pieces: readonly Slice[]): void {
    const { memory } = this.storage;
    const length = lengthOf(pieces);
    this.dropParts();
    if (length > MAX_INLINE_DOCUMENT_BYTES) {
      this.parts = Parts.create(this.storage);
      this.rootText = storeLarge(this.parts, joined(pieces));
    } else if (pieces.length === 1) {
      this.rootText = pieces[0];
    } else {
      const slot = memory.allocate(length);
      copyAll(pieces, memory.block(slot), offsetOf(slot));
      this.freeRootSlot();
      this.rootSlot = slot;
      this.rootText = new Slice(memory.block(slot), offsetOf(slot), length);
    }
  }

  /** New parts are freed, and the document's own are put back as they were. */
  private dropParts(): void {
    const { parts, document } = this;
    this.parts = undefined;
    if (!parts) return;
    if (parts !== document?.parts) return parts.discard();
    parts.rollBack();
    document.table = parts.table;
  }

  private freeRootSlot(): void {
    this.storage.memory.freeIfAny(this.rootSlot);
    this.rootSlot = NULL;
  }
}

function removeItems(tree: Tree, from: number, to: number): void {
  releaseItems(tree, from, to);
  tree.splice(from, to);
}

function removeMember(largeObject: JsonNode, { position }: JsonNode): void {
  const { tree } = largeObject;
  const index = new NameIndex(tree);
  const last = largeObject.at(tree.size - 1) as JsonNode;
  index.remove(position);
  if (position === last.position) return removeItems(tree, position, tree.size);
  index.remove(last.position);
  releaseItems(tree, position, position + 1);
  tree.splice(last.position, tree.size);
  tree.splice(position, position + 1, (items) => items.add([textBetween(last, last.itemStart, last.end)]));
  index.add(position);
}

function textBetween({ block }: JsonNode, start: number, end: number): Slice {
  return new Slice(block, start, end - start);
}
