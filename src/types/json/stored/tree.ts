// The items of a large array or object, in order, in a B+tree that counts them. It always has at least one.

import { type Child, Items, MAX_LEAF_BYTES, MAX_LEAF_ITEMS, Page, storeBranches } from './pages';
import { NO_PART, type PartId, type Parts } from './parts';

// The head.
const TOP_AT = 0;
const HEIGHT_AT = 4;
const SIZE_AT = 8;
const INDEX_AT = 12;
const HEAD_BYTES = 16;

/** Adds the items that a splice inserts. */
type Insertion = (items: Items) => void;

export class Tree {
  private constructor(
    readonly parts: Parts,
    /** Of its head, which keeps its number. */
    public id: PartId,
    private top: PartId,
    /** The levels of branches. */
    private height: number,
    public size: number,
    /** The root of an object's `NameIndex`, if it has one. */
    public index: PartId,
  ) {}

  static open(parts: Parts, id: PartId): Tree {
    const block = parts.blockOf(id);
    const start = parts.startOf(id);
    return new Tree(
      parts,
      id,
      block.getInt32(start + TOP_AT, true),
      block.getInt32(start + HEIGHT_AT, true),
      block.getInt32(start + SIZE_AT, true),
      block.getInt32(start + INDEX_AT, true),
    );
  }

  static over(parts: Parts, leaves: readonly Child[]): Tree {
    const tree = new Tree(parts, NO_PART, NO_PART, 0, 0, NO_PART);
    tree.crown(leaves);
    return tree;
  }

  leafAt(position: number): Page {
    let page = new Page(this.parts, this.top);
    for (let height = this.height; height > 0; height--) {
      const index = page.indexAbove(position - page.first);
      page = new Page(this.parts, page.childId(index), page.first + page.before(index));
    }
    return page;
  }

  forEachItem(from: number, to: number, visit: (leaf: Page, index: number) => void): void {
    for (let position = from; position < to; ) {
      const leaf = this.leafAt(position);
      for (const end = Math.min(to, leaf.first + leaf.count); position < end; position++)
        visit(leaf, position - leaf.first);
    }
  }

  /** Some item must be left. What the removed ones refer to is not freed. */
  splice(from: number, to: number, insert?: Insertion): void {
    const pages = this.splicePage(this.top, this.height, from, to, insert);
    if (!isSame(pages, { id: this.top, size: this.size })) this.crown(pages);
  }

  setIndex(index: PartId): void {
    this.index = index;
    this.saveHead();
  }

  /** Frees its pages and its head, and nothing that they refer to. */
  free(): void {
    this.freePage(this.top, this.height);
    this.parts.free(this.id);
  }

  /** Returns the pages that take this one's place. */
  private splicePage(id: PartId, height: number, from: number, to: number, insert?: Insertion): Child[] {
    const page = new Page(this.parts, id);
    if (height > 0) return this.spliceBranch(id, page, height, from, to, insert);
    const items = new Items();
    items.addRange(page, 0, from);
    insert?.(items);
    items.addRange(page, to, page.count);
    if (items.count === 0) this.parts.free(id);
    return items.store(this.parts, id);
  }

  private spliceBranch(
    id: PartId,
    page: Page,
    height: number,
    from: number,
    to: number,
    insert?: Insertion,
  ): Child[] {
    const first = page.indexAbove(from);
    const last = to > from + 1 ? page.indexAbove(to - 1) : first;
    const spliceChild = (index: number): Child[] => {
      const before = page.before(index);
      const end = Math.min(to, page.before(index + 1)) - before;
      const childId = page.childId(index);
      return this.splicePage(
        childId,
        height - 1,
        Math.max(0, from - before),
        end,
        index === first ? insert : undefined,
      );
    };
    const changed = spliceChild(first);
    if (first === last && isSame(changed, page.child(first))) return [{ id, size: page.before(page.count) }];

    const children: Child[] = [];
    for (let index = 0; index < page.count; index++) {
      if (index < first || index > last) children.push(page.child(index));
      else if (index > first && index < last) this.freePage(page.childId(index), height - 1);
      else for (const child of index === first ? changed : spliceChild(index)) children.push(child);
    }
    if (height === 1 && !insert) this.joinIfSmall(children, Math.max(0, first - 1));
    if (children.length === 0) this.parts.free(id);
    return storeBranches(this.parts, children, id);
  }

  /** Makes one leaf of this one and the next, if that is at most half full. */
  private joinIfSmall(leaves: Child[], index: number): void {
    const { parts } = this;
    const pair = leaves.slice(index, index + 2);
    if (pair.length < 2 || pair[0].size + pair[1].size > MAX_LEAF_ITEMS / 2) return;
    if (parts.lengthOf(pair[0].id) + parts.lengthOf(pair[1].id) > MAX_LEAF_BYTES / 2) return;
    const items = new Items();
    for (const { id, size } of pair) items.addRange(new Page(parts, id), 0, size);
    leaves.splice(index, 2, ...items.store(parts, pair[0].id));
    parts.free(pair[1].id);
  }

  /** Takes the pages at the top's level, and adds or drops levels until there is just one, with something to choose. */
  private crown(pages: readonly Child[]): void {
    let level = pages;
    for (; level.length > 1; this.height++) level = storeBranches(this.parts, level, NO_PART);
    this.top = level[0].id;
    this.size = level[0].size;
    for (; this.height > 0; this.height--) {
      const top = new Page(this.parts, this.top);
      if (top.count > 1) break;
      this.parts.free(this.top);
      this.top = top.childId(0);
    }
    this.saveHead();
  }

  private freePage(id: PartId, height: number): void {
    if (height > 0) {
      const page = new Page(this.parts, id);
      for (let index = 0; index < page.count; index++) this.freePage(page.childId(index), height - 1);
    }
    this.parts.free(id);
  }

  private saveHead(): void {
    const { parts } = this;
    this.id = parts.allocate(this.id, HEAD_BYTES);
    const block = parts.blockOf(this.id);
    const start = parts.startOf(this.id);
    block.setInt32(start + TOP_AT, this.top, true);
    block.setInt32(start + HEIGHT_AT, this.height, true);
    block.setInt32(start + SIZE_AT, this.size, true);
    block.setInt32(start + INDEX_AT, this.index, true);
  }
}

function isSame(pages: readonly Child[], { id, size }: Child): boolean {
  return pages.length === 1 && pages[0].id === id && pages[0].size === size;
}
