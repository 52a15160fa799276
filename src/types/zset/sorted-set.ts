import { Slice } from '../../base/bytes/slice';
import { ignoreShortage } from '../../base/errors';
import { formatDouble } from '../../base/numbers/double';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { NULL } from '../../memory/memory';
import type { ReplyWriter } from '../../resp/writer';
import type { Entry } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { dropValue } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { Deadlines } from './deadlines/deadlines';
import { bodyBytesOf } from './deadlines/trailer';
import { fill } from './filling';
import { DEADLINES, LONG_NAMES, SKIPLIST, TREE } from './flags';
import { collapseTree, fitsEntry, growTree, MAX_COLLAPSED_SIZE, spreadFirstLeaf } from './forms';
import { bytesAfterInsert, cut, freeLongNames, insert, rescore, widen } from './leaf/edits';
import { LEAF_HEADER_BYTES, Leaf, leafBytes } from './leaf/leaf';
import { setAside, TAG_COUNT } from './leaf/names';
import { replyWithRun, type Shown } from './leaf/replying';
import { Width, widthOf } from './leaf/scores';
import { type ScoreVisitor, scanIndex, scanTags } from './scanning';
import { limitsOf } from './settings';
import { visitSlots } from './slots';
import type { Tally } from './tally';
import { Side } from './tree/branching';
import { At } from './tree/nodes';
import { Tree } from './tree/tree';

export type { ScoreVisitor };

/** A listpack keeps whole scores as integers, which have no -0. */
function withoutSignedZero(score: number): number {
  return score === 0 ? 0 : score;
}

/**
 * Members in the order of their scores, then of their names. Ranks count from 0, and a range of them runs from
 * `from` up to, not including, `to`. A score is never NaN, and a name that is written is never a slice of this set.
 *
 * The view has a current member, which `find`, `seek` and `step` choose and any other search or any
 * write loses. If a write runs out of memory, the members are as they were.
 *
 * It shows every member that is stored, due or not; see `PartlyDueSet`.
 */
export class SortedSet implements Value {
  protected readonly leaf: Leaf;
  private tree: Tree | undefined;
  private openDeadlines: Deadlines | undefined = undefined;

  constructor(readonly entry: Entry) {
    this.leaf = new Leaf(entry.storage);
    this.tree = entry.flags & TREE ? new Tree(entry, this.leaf) : undefined;
    if (!this.tree) this.leaf.open(entry.block, entry.valueStart);
  }

  /** Whether Redis would have it in a listpack, whatever form it has here. */
  get isListpack(): boolean {
    return (this.entry.flags & SKIPLIST) === 0;
  }

  get encoding(): string {
    return this.isListpack ? 'listpack' : 'skiplist';
  }

  get size(): number {
    return this.storedSize;
  }

  get storedSize(): number {
    return this.tree ? this.tree.size : this.leaf.count;
  }

  get isSpent(): boolean {
    return this.storedSize === 0;
  }

  /** Whether its ranks leave out members, which a log or a replica would count. */
  get hidesMembers(): boolean {
    return false;
  }

  /** Undefined unless a member has one. */
  get deadlines(): Deadlines | undefined {
    if (this.entry.flags & DEADLINES) this.openDeadlines ??= new Deadlines(this.entry);
    return this.openDeadlines;
  }

  /** Good until the set is next written. */
  get name(): Slice {
    return this.leaf.name;
  }

  get score(): number {
    return this.leaf.score;
  }

  get rank(): number {
    return this.tree ? this.tree.leafRank + this.leaf.index : this.leaf.index;
  }

  /** Returns whether there is such a member, due or not. */
  find(name: Slice): boolean {
    const hash = this.entry.storage.hasher.of(name);
    return this.tree ? this.tree.find(name, hash) : this.leaf.find(name, hash);
  }

  findLive(name: Slice): boolean {
    return this.find(name);
  }

  /** There must be a member of this rank. */
  seek(rank: number): void {
    if (this.tree) this.tree.seek(rank);
    else this.leaf.seek(rank);
  }

  /** To the next higher member, or with `reverse` the next lower. There must be one. */
  step(reverse: boolean): void {
    const { leaf } = this;
    if (reverse) {
      if (leaf.index === 0) this.tree?.openBeside(Side.Lower);
      leaf.previous();
    } else {
      leaf.next();
      if (leaf.index === leaf.count) this.tree?.openBeside(Side.Higher);
    }
  }

  scoreOf(name: Slice): number | undefined {
    return this.findLive(name) ? this.score : undefined;
  }

  /** The member's score, as text. */
  get(name: Slice): Slice | undefined {
    return this.find(name) ? Slice.of(formatDouble(this.score)) : undefined;
  }

  /** NO_DEADLINE for a member without one, and undefined for no member. */
  deadlineOf(name: Slice): number | undefined {
    return this.findLive(name) ? (this.deadlines?.of(name) ?? NO_DEADLINE) : undefined;
  }

  /** The member must exist. NO_DEADLINE removes its deadline. Returns whether that was a change. */
  setDeadline(name: Slice, deadline: number): boolean {
    const hasAny = (this.entry.flags & DEADLINES) !== 0;
    if (!hasAny && deadline === NO_DEADLINE) return false;
    try {
      if (!hasAny) Deadlines.addTo(this.entry);
      return (this.deadlines as Deadlines).set(name, deadline);
    } finally {
      this.afterRetiming();
    }
  }

  /** How many members have a lower score, or with `orEqual` no higher one. */
  countBelowScore(score: number, orEqual: boolean): number {
    // An open end of a range needs no search.
    if (score === (orEqual ? Infinity : -Infinity)) return orEqual ? this.storedSize : 0;
    return this.tree ? this.tree.countBelowScore(score, orEqual) : this.leaf.countBelowScore(score, orEqual);
  }

  /** The same by name, which means something only where all scores are equal. */
  countBelowName(name: Slice, orEqual: boolean): number {
    return this.tree ? this.tree.countBelowName(name, orEqual) : this.leaf.countBelowName(name, orEqual);
  }

  /** Announces this many members to come. Redis chooses its encoding by that. */
  expect(count: number): void {
    if (count > limitsOf(this.entry.storage)['zset-max-listpack-entries']) this.entry.flags |= SKIPLIST;
  }

  /** Follows Redis's encoding as it takes a new member, and returns the score that it would keep. */
  admit(name: Slice, score: number): number {
    const limits = limitsOf(this.entry.storage);
    if (
      this.storedSize >= limits['zset-max-listpack-entries'] ||
      name.length > limits['zset-max-listpack-value']
    ) {
      this.entry.flags |= SKIPLIST;
    }
    return this.isListpack ? withoutSignedZero(score) : score;
  }

  /** The name must not be there. */
  add(name: Slice, given: number): void {
    const { memory } = this.entry.storage;
    const score = this.admit(name, given);
    const slot = setAside(memory, name);
    if (slot !== NULL) this.entry.flags |= LONG_NAMES | OWNS_SLOTS;
    try {
      if (!this.tree) this.makeRoomInEntry(name, score);
      if (this.tree) this.tree.add(name, slot, score);
      else insert(this.leaf, name, slot, score);
    } catch (error) {
      memory.freeIfAny(slot);
      throw error;
    }
  }

  /** Gives the current member, whose name this is, a different score. */
  rescore(name: Slice, given: number): void {
    const { leaf } = this;
    const score = this.isListpack ? withoutSignedZero(given) : given;
    if (this.tree) return this.tree.rescore(name, score);
    const width = widthOf(score);
    if (width > leaf.width) {
      this.resizeEntry(leafBytes(leaf.count, width, leaf.nameBytes));
      widen(leaf, width);
    }
    rescore(leaf, name, score);
  }

  /** Whether or not it is due. */
  delete(name: Slice): boolean {
    if (!this.find(name)) return false;
    if (this.storedSize === 1) {
      this.clear();
    } else {
      this.deadlines?.set(name, NO_DEADLINE);
      this.removeFromLeaf(1);
      this.shrink();
    }
    return true;
  }

  deleteRange(from: number, to: number): void {
    if (to - from === this.size) return this.clear();
    const { deadlines } = this;
    if (deadlines) this.walk(from, to, false, (name) => void deadlines.set(name, NO_DEADLINE));
    for (let left = to - from; left > 0; ) {
      this.seek(from);
      const count = Math.min(left, this.leaf.count - this.leaf.index);
      this.removeFromLeaf(count);
      left -= count;
    }
    this.shrink();
  }

  /** Fills a new set with a sorted tally's members. If memory runs out, the set is good only for freeing. */
  fill(tally: Tally): void {
    this.expect(tally.size);
    if (tally.longestName > limitsOf(this.entry.storage)['zset-max-listpack-value'])
      this.entry.flags |= SKIPLIST;
    for (let rank = 0; this.isListpack && rank < tally.size; rank++) {
      tally.setScore(tally.rowAt(rank), withoutSignedZero(tally.scoreAt(rank)));
    }
    this.tree = fill(this.entry, this.leaf, tally);
  }

  /** Visits all members, the lowest first. */
  forEach(visit: ScoreVisitor): void {
    this.walk(0, this.size, false, visit);
  }

  /** Visits a range of ranks; with `reverse`, the highest of them first. The visitor must not use this view. */
  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void {
    if (from < to) this.seek(reverse ? to - 1 : from);
    for (let left = to - from; left > 0; left--) {
      visit(this.name, this.score);
      if (left > 1) this.step(reverse);
    }
  }

  /** Copies, which outlast a write. */
  namesBetween(from: number, to: number): Slice[] {
    const names: Slice[] = [];
    this.walk(from, to, false, (name) => void names.push(name.copy()));
    return names;
  }

  /** Writes what `walk` would visit, with no header. */
  replyWith(reply: ReplyWriter, from: number, to: number, reverse: boolean, shown: Shown): void {
    const { leaf } = this;
    if (from < to) this.seek(reverse ? to - 1 : from);
    for (let left = to - from; left > 0; ) {
      const count = Math.min(left, reverse ? leaf.index + 1 : leaf.count - leaf.index);
      replyWithRun(reply, leaf, count, reverse, shown);
      left -= count;
      if (left > 0) this.step(reverse);
    }
  }

  /** One step of ZSCAN: at least `count` members unless they end first. Returns the next cursor, or 0. */
  scan(cursor: number, count: number, visit: ScoreVisitor): number {
    const { tree, leaf } = this;
    if (this.isListpack || (cursor === 0 && count >= this.size)) {
      this.forEach(visit);
      return 0;
    }
    if (tree?.nodes.read(At.IndexedTags) === TAG_COUNT) return scanIndex(tree, leaf, cursor, count, visit);
    return scanTags(tree, leaf, cursor, count, visit);
  }

  /** Where the entry cannot take the member, the set becomes a tree. */
  private makeRoomInEntry(name: Slice, score: number): void {
    const { leaf } = this;
    const bytes = bytesAfterInsert(leaf, name, score);
    if (fitsEntry(leaf.count + 1, bytes)) return this.resizeEntry(bytes);
    this.tree = growTree(this.entry, leaf);
    spreadFirstLeaf(this.tree, leaf);
  }

  /** At its end. The current member stays. */
  private resizeEntry(bytes: number): void {
    const { entry } = this;
    const before = bodyBytesOf(entry);
    const kept = Math.min(bytes, before);
    entry.splice(kept, before - kept, bytes - kept);
    this.leaf.follow(entry.block, entry.valueStart);
  }

  private removeFromLeaf(count: number): void {
    if (this.tree) return this.tree.remove(count);
    if (this.entry.flags & LONG_NAMES) freeLongNames(this.leaf, count);
    cut(this.leaf, count);
  }

  /** After deadlines have changed, which may have moved the entry. */
  private afterRetiming(): void {
    if (this.deadlines?.members.size === 0) {
      this.deadlines.discard();
      this.openDeadlines = undefined;
    }
    if (!this.tree) this.leaf.follow(this.entry.block, this.entry.valueStart);
  }

  private shrink(): void {
    const { entry, leaf, tree } = this;
    if (this.openDeadlines) this.afterRetiming();
    if (!tree) return this.resizeEntry(leaf.bytes);
    if (tree.size > MAX_COLLAPSED_SIZE) return;
    try {
      collapseTree(entry);
      this.tree = undefined;
      leaf.open(entry.block, entry.valueStart);
    } catch (error) {
      ignoreShortage(error);
    }
  }

  /** Leaves a large set to be freed in the background. */
  private clear(): void {
    const { entry } = this;
    if (entry.flags & OWNS_SLOTS) dropValue(entry, { visitSlots }, LEAF_HEADER_BYTES);
    entry.owner.scheduleMembers(entry, NO_DEADLINE);
    this.tree = undefined;
    this.openDeadlines = undefined;
    this.leaf.format(entry.block, entry.valueStart, 0, Width.Int8, 0);
  }
}
