import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../../store/entries/entry';
import { sample } from '../../store/entries/sampling';
import type { Value } from '../../store/entries/value-type';
import { COUNT_BYTES, PackedScores } from './packed-scores';
import { type MemberRef, NO_MEMBER, type ScoreStore, type ScoreTest, type ScoreVisitor } from './score-store';
import { ScoreTable } from './score-table';
import { limitsOf } from './settings';
import type { Tally } from './tally';

export type { ScoreVisitor };

/**
 * Members in the order of their scores, then of their names. Ranks count from 0, and a range of them runs from
 * `from` up to, not including, `to`. A score is never NaN, and a name that is written is never a slice of this set.
 */
export class SortedSet implements Value {
  private store: ScoreStore;

  constructor(readonly entry: Entry) {
    this.store = entry.isLarge ? (entry.large as ScoreTable) : new PackedScores(entry);
  }

  get isPacked(): boolean {
    return this.store instanceof PackedScores;
  }

  get encoding(): string {
    return this.isPacked ? 'listpack' : 'skiplist';
  }

  get size(): number {
    return this.store.size;
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  scoreOf(name: Slice): number | undefined {
    const member = this.store.find(name);
    return member === NO_MEMBER ? undefined : this.store.scoreAt(member);
  }

  rankOf(name: Slice): number | undefined {
    const member = this.store.find(name);
    return member === NO_MEMBER ? undefined : this.store.rankAt(member);
  }

  /** How many members have a lower score, or with `orEqual` no higher one. */
  countBelowScore(score: number, orEqual: boolean): number {
    // An open end of a range needs no search.
    if (score === (orEqual ? Infinity : -Infinity)) return orEqual ? this.size : 0;
    return this.store.countBelowScore(score, orEqual);
  }

  /** The same by name, which means something only where all scores are equal. */
  countBelowName(name: Slice, orEqual: boolean): number {
    return this.store.countBelowName(name, orEqual);
  }

  /** Announces this many members to come, so that too many are not packed first. */
  expect(count: number): void {
    if (count > limitsOf(this.entry.storage)['zset-max-listpack-entries'] && this.isPacked) this.unpack();
  }

  /** Adds a member or changes its score. Returns whether it is new. */
  set(name: Slice, score: number): boolean {
    const found = this.store.find(name);
    if (found === NO_MEMBER || this.store.scoreAt(found) !== score) this.put(found, name, score);
    return found === NO_MEMBER;
  }

  /** Looks a member up once, to read its score and then write it. See `MemberRef`. */
  find(name: Slice): MemberRef {
    return this.store.find(name);
  }

  scoreAt(member: MemberRef): number {
    return this.store.scoreAt(member);
  }

  /** Adds a member that `find` did not find, or gives one that it found a different score. */
  put(found: MemberRef, name: Slice, score: number): void {
    if (this.outgrows(name, found === NO_MEMBER)) {
      this.unpack();
      this.store.put(this.store.find(name), name, score);
    } else {
      this.store.put(found, name, score);
    }
  }

  delete(name: Slice): boolean {
    const member = this.store.find(name);
    if (member !== NO_MEMBER) this.store.remove(member, name);
    return member !== NO_MEMBER;
  }

  deleteRange(from: number, to: number): void {
    if (to - from === this.size) this.clear();
    else if (from < to) this.store.removeRange(from, to);
  }

  /** Takes over the members of a tally, and frees it or keeps it. This set must be new. */
  absorb(tally: Tally): void {
    const { storage } = this.entry;
    const limits = limitsOf(storage);
    try {
      if (
        tally.size <= limits['zset-max-listpack-entries'] &&
        new PackedScores(this.entry).tryCopy(tally, limits['zset-max-listpack-value'])
      )
        return;
      this.adopt(tally instanceof ScoreTable ? tally : ScoreTable.copyOf(tally, storage));
    } finally {
      if (!Object.is(this.store, tally)) storage.reclaimer.discard(tally);
    }
  }

  /** Visits all members, the lowest first. */
  forEach(visit: ScoreVisitor): void {
    this.walk(0, this.size, false, visit);
  }

  /** Visits a range of ranks; with `reverse`, the highest of them first. */
  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void {
    this.store.walk(from, to, reverse, visit);
  }

  /** A forward walk that reads a member's name only if its score passes the test. */
  walkWhere(from: number, to: number, test: ScoreTest, visit: ScoreVisitor): void {
    this.store.walkWhere(from, to, test, visit);
  }

  /** Visits about `count` members, or all of a small set, and returns the next cursor or 0. */
  scan(cursor: number, count: number, visit: ScoreVisitor): number {
    return this.store.scan(cursor, count, visit);
  }

  /** See `sample`. */
  sample(count: number, visit: ScoreVisitor): void {
    const { store, size } = this;
    // Redis lists a whole set from its highest member down.
    if (count >= size) return this.walk(0, size, true, visit);
    const show = (member: MemberRef): void => visit(store.nameAt(member), store.scoreAt(member));
    if (Math.abs(count) === 1) return show(store.draw());
    const draw = this.isPacked ? undefined : (): MemberRef => store.draw();
    sample(
      { size, forEach: (each) => store.list().forEach(each), draw },
      count,
      this.entry.storage.random,
      show,
    );
  }

  /** Leaves a large set to be freed in the background. */
  private clear(): void {
    const { entry } = this;
    entry.releaseLarge();
    const at = entry.resize(COUNT_BYTES);
    entry.block.setUint16(at, 0, true);
    this.store = new PackedScores(entry);
  }

  private outgrows(name: Slice, isNew: boolean): boolean {
    const { store } = this;
    if (!(store instanceof PackedScores)) return false;
    const limits = limitsOf(this.entry.storage);
    return (
      (isNew &&
        (store.size >= limits['zset-max-listpack-entries'] ||
          name.length > limits['zset-max-listpack-value'])) ||
      !store.hasRoomFor(name)
    );
  }

  private unpack(): void {
    this.adopt(ScoreTable.copyOf(this.store, this.entry.storage));
  }

  private adopt(table: ScoreTable): void {
    this.entry.becomeLarge(table);
    this.store = table;
  }
}
