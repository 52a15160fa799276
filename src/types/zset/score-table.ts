import type { Slice } from '../../base/bytes/slice';
import { offsetOf } from '../../memory/memory';
import { Prefetcher } from '../../memory/prefetcher';
import type { LargeValue } from '../../store/entries/large-values';
import type { Storage } from '../../store/entries/storage';
import { MemberTable } from './member-table';
import { RankTree } from './rank-tree';
import {
  type MemberRef,
  NO_MEMBER,
  type ScoreSource,
  type ScoreStore,
  type ScoreTest,
  type ScoreVisitor,
} from './score-store';

const SCORE_BYTES = 8;
/** A compaction's cursor runs through the hashes of the records, then from here through the tree's ranks. */
const FIRST_TREE_CURSOR = 2 ** 32;
const LEAVES_PER_STEP = 256;
const READ_AHEAD = 16;
/** A smaller set stays in the CPU's cache by itself. */
const MIN_SIZE_TO_READ_AHEAD = 16_384;

/** A large sorted set. A member is a record of its score and name; a `MemberRef` is its handle. */
export class ScoreTable implements ScoreStore, LargeValue {
  readonly members: MemberTable;
  readonly tree: RankTree;
  private prefetcher: Prefetcher | undefined = undefined;
  private pops = 0;

  constructor(private readonly storage: Storage) {
    this.members = new MemberTable(storage, SCORE_BYTES);
    this.tree = new RankTree(storage.memory, this.members);
  }

  /** If `fill` throws, the table is freed. */
  static build(storage: Storage, fill: (table: ScoreTable) => void): ScoreTable {
    const table = new ScoreTable(storage);
    try {
      fill(table);
    } catch (error) {
      storage.reclaimer.discard(table);
      throw error;
    }
    return table;
  }

  static copyOf(source: ScoreSource, storage: Storage): ScoreTable {
    return ScoreTable.build(storage, (table) => {
      source.walk(0, source.size, false, (name, score) => table.add(name, score));
    });
  }

  get size(): number {
    return this.members.size;
  }

  get bytes(): number {
    return this.members.bytes + this.tree.bytes;
  }

  find(name: Slice): MemberRef {
    return this.members.find(name);
  }

  nameAt(member: MemberRef): Slice {
    return this.members.name(member);
  }

  scoreAt(member: MemberRef): number {
    return this.members.block(member).getFloat64(offsetOf(member), true);
  }

  rankAt(member: MemberRef): number {
    return this.tree.rankOf(this.scoreAt(member), member);
  }

  countBelowScore(score: number, orEqual: boolean): number {
    return this.tree.countBelowScore(score, orEqual);
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    return this.tree.countBelowName(name, orEqual);
  }

  put(found: MemberRef, name: Slice, score: number): void {
    if (found === NO_MEMBER) return this.add(name, score);
    // Only the insertion can run out of memory, so it goes first.
    this.tree.insert(score, found);
    this.tree.remove(this.scoreAt(found), found);
    this.setScore(found, score);
  }

  /** The name must not be there yet. */
  add(name: Slice, score: number): void {
    const member = this.addUnordered(name, score);
    try {
      this.tree.insert(score, member);
    } catch (error) {
      this.members.remove(member, name);
      throw error;
    }
  }

  /** For filling a new table with scores that are not final. It has no order until `orderAll`. */
  addUnordered(name: Slice, score: number): MemberRef {
    const member = this.members.add(name, 0);
    this.setScore(member, score);
    return member;
  }

  /** Leaves the order as it is. */
  setScore(member: MemberRef, score: number): void {
    this.members.block(member).setFloat64(offsetOf(member), score, true);
  }

  orderAll(): void {
    this.members.index.forEach((member) => void this.tree.insert(this.scoreAt(member), member));
  }

  remove(member: MemberRef, name: Slice): void {
    this.tree.remove(this.scoreAt(member), member);
    this.members.remove(member, name);
  }

  removeRange(from: number, to: number): void {
    const isPop = to - from === 1 && (from === 0 || to === this.size);
    this.tree.removeRange(from, to, (member) => this.members.remove(member));
    if (isPop && this.size >= MIN_SIZE_TO_READ_AHEAD) this.readAhead(from === 0);
  }

  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void {
    this.tree.walk(from, to, reverse, undefined, visit);
  }

  walkWhere(from: number, to: number, test: ScoreTest, visit: ScoreVisitor): void {
    this.tree.walk(from, to, false, test, visit);
  }

  scan(cursor: number, count: number, visit: ScoreVisitor): number {
    const { members } = this;
    return members.index.scan(cursor, count, (member, hash) =>
      visit(members.hashedName(member, hash), this.scoreAt(member)),
    );
  }

  list(): MemberRef[] {
    return this.members.list();
  }

  draw(): MemberRef {
    return this.members.index.random(this.storage.random);
  }

  clone(): ScoreTable {
    return ScoreTable.copyOf(this, this.storage);
  }

  compact(cursor: number): number {
    if (cursor < FIRST_TREE_CURSOR) {
      const next = this.members.compact(cursor, (moved, old) => {
        this.tree.replaceRecord(this.scoreAt(moved), old, moved);
      });
      return next === 0 ? FIRST_TREE_CURSOR : next;
    }
    let rank = (cursor - FIRST_TREE_CURSOR) | 0;
    for (let i = 0; i < LEAVES_PER_STEP && rank < this.size; i++) rank = this.tree.relocatePath(rank);
    return rank < this.size ? FIRST_TREE_CURSOR + rank : 0;
  }

  dismantle(count: number): boolean {
    return this.tree.dismantle(count) && this.members.dismantle(count);
  }

  /** A queue is popped one member at a time. Now and then, fetch the records and index slots of the next few. */
  private readAhead(atLowEnd: boolean): void {
    this.pops = (this.pops + 1) % READ_AHEAD;
    if (this.pops !== 0) return;
    this.prefetcher ??= new Prefetcher(this.storage.memory);
    const { prefetcher, members, storage } = this;
    const from = atLowEnd ? 0 : this.size - READ_AHEAD;
    this.walk(from, from + READ_AHEAD, false, (name) =>
      members.index.prefetch(storage.hasher.of(name), prefetcher),
    );
    prefetcher.run();
  }
}
