// A large value as a whole: from canonical text to parts, back to text, and away.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { COMMA, OPEN_BRACE, QUOTE } from '../text/characters';
import { endOfString, endOfValue } from '../text/scanning';
import { NameIndex } from './name-index';
import { type Child, COMMA_TEXT, Items, MAX_LEAF_ITEMS } from './pages';
import { NO_PART, type PartId, type Parts } from './parts';
import { isReference, REFERENCE_BYTES, referenceTo, referredFirstByte, referredPart } from './reference';
import { Tree } from './tree';

/** Inside a large value, any with a longer text is large too. */
export const MAX_SMALL_BYTES = 1024;
const ITEMS_AT_ONCE = 32 * MAX_LEAF_ITEMS;

const BRACKETS = [Slice.of('['), Slice.of(']')];
const BRACES = [Slice.of('{'), Slice.of('}')];

class Builder {
  /** Of the value that was stored last. */
  private end = 0;

  constructor(
    private readonly parts: Parts,
    private readonly block: Block,
    private readonly limit: number,
  ) {}

  store(start: number): Slice {
    const first = this.block.getUint8(start);
    return referenceTo(
      first === QUOTE ? this.storeString(start) : this.storeTree(start, first === OPEN_BRACE),
      first,
    );
  }

  private storeString(start: number): PartId {
    const { parts, block } = this;
    this.end = endOfString(block, start, this.limit);
    const id = parts.allocate(NO_PART, this.end - start);
    new Slice(block, start, this.end - start).copyTo(parts.blockOf(id), parts.startOf(id));
    return id;
  }

  private storeTree(start: number, isObject: boolean): PartId {
    const leaves: Child[] = [];
    let at = start;
    do {
      const items = new Items();
      do at = this.addItem(items, at + 1, isObject);
      while (items.count < ITEMS_AT_ONCE && this.block.getUint8(at) === COMMA);
      leaves.push(...items.store(this.parts, NO_PART));
    } while (this.block.getUint8(at) === COMMA);
    this.end = at + 1;
    const tree = Tree.over(this.parts, leaves);
    if (isObject) new NameIndex(tree).buildIfWorthwhile();
    return tree.id;
  }

  /** Returns where the item ends. */
  private addItem(items: Items, start: number, isMember: boolean): number {
    const { block, limit } = this;
    const valueStart = isMember ? endOfString(block, start, limit) + 1 : start;
    const end = endOfValue(block, valueStart, Math.min(limit, valueStart + MAX_SMALL_BYTES + 1));
    if (end - valueStart > MAX_SMALL_BYTES) {
      items.add([new Slice(block, start, valueStart - start), this.store(valueStart)]);
      return this.end;
    }
    if (block.getUint8(end) === COMMA) {
      items.append(block, start, end + 1 - start);
      items.endItem();
    } else {
      items.add([new Slice(block, start, end - start)]);
    }
    return end;
  }
}

/** Takes the text of a string, or of an array or object that is not empty, and returns a reference. */
export function storeLarge(parts: Parts, { block, start, length }: Slice): Slice {
  return new Builder(parts, block, start + length).store(start);
}

export function largeString(parts: Parts, id: PartId): Slice {
  return new Slice(parts.blockOf(id), parts.startOf(id), parts.lengthOf(id));
}

/** Its text, in pieces that end between tokens. It keeps only numbers meanwhile, so parts may move between pieces. */
export function* piecesOf(parts: Parts, id: PartId, firstByte: number): Generator<Slice, void, void> {
  if (firstByte === QUOTE) return yield largeString(parts, id);
  const [opening, closing] = firstByte === OPEN_BRACE ? BRACES : BRACKETS;
  const tree = Tree.open(parts, id);
  yield opening;
  for (let position = 0; position < tree.size; ) {
    if (position > 0) yield COMMA_TEXT;
    const leaf = tree.leafAt(position);
    const { block } = leaf;
    const start = leaf.itemStart(position - leaf.first);
    let end: number;
    do end = leaf.itemEnd(position++ - leaf.first);
    while (position < leaf.first + leaf.count && !isReference(block, end));
    if (isReference(block, end)) {
      const inner = piecesOf(parts, referredPart(block, end), referredFirstByte(block, end));
      yield new Slice(block, start, end - REFERENCE_BYTES - start);
      yield* inner;
    } else {
      yield new Slice(block, start, end - start);
    }
  }
  yield closing;
}

/** Frees the value that ends here, if it is a large one. */
export function release(parts: Parts, block: Block, end: number): void {
  if (!isReference(block, end)) return;
  const id = referredPart(block, end);
  if (referredFirstByte(block, end) === QUOTE) return parts.free(id);
  const tree = Tree.open(parts, id);
  releaseItems(tree, 0, tree.size);
  new NameIndex(tree).free();
  tree.free();
}

export function releaseItems(tree: Tree, from: number, to: number): void {
  tree.forEachItem(from, to, (leaf, index) => release(tree.parts, leaf.block, leaf.itemEnd(index)));
}
