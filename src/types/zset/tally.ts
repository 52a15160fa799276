import type { Slice } from '../../base/bytes/slice';
import type { Storage } from '../../store/entries/storage';
import { type MemberRef, NO_MEMBER, type ScoreVisitor } from './score-store';
import { ScoreTable } from './score-table';

/** Up to here, searching a list takes less time than setting up a table. */
const MAX_LISTED_MEMBERS = 48;

/** A sorted set that belongs to no key, in which a command works out its result. */
export type Tally = Pick<
  ScoreTable,
  | 'size'
  | 'find'
  | 'scoreAt'
  | 'setScore'
  | 'add'
  | 'addUnordered'
  | 'orderAll'
  | 'remove'
  | 'walk'
  | 'dismantle'
>;

interface Listed {
  readonly name: Slice;
  score: number;
}

function follows(a: Listed, b: Listed): boolean {
  return a.score === b.score ? a.name.compare(b.name) > 0 : a.score > b.score;
}

/** Borrows its names. A `MemberRef` here is a place in the list that counts from 1. */
class ScoreList implements Tally {
  private readonly members: Listed[] = [];

  get size(): number {
    return this.members.length;
  }

  find(name: Slice): MemberRef {
    const { members } = this;
    for (let i = 0; i < members.length; i++) if (members[i].name.equals(name)) return i + 1;
    return NO_MEMBER;
  }

  scoreAt(member: MemberRef): number {
    return this.members[member - 1].score;
  }

  setScore(member: MemberRef, score: number): void {
    this.members[member - 1].score = score;
  }

  add(name: Slice, score: number): void {
    this.sink(this.addUnordered(name, score) - 1);
  }

  addUnordered(name: Slice, score: number): MemberRef {
    return this.members.push({ name, score });
  }

  orderAll(): void {
    for (let i = 1; i < this.members.length; i++) this.sink(i);
  }

  remove(member: MemberRef): void {
    this.members.splice(member - 1, 1);
  }

  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void {
    for (let i = 0; i < to - from; i++) {
      const { name, score } = this.members[reverse ? to - 1 - i : from + i];
      visit(name, score);
    }
  }

  dismantle(): boolean {
    return true;
  }

  /** Moves a member to its place among those before it, which are in order. */
  private sink(index: number): void {
    const { members } = this;
    const member = members[index];
    let at = index;
    for (; at > 0 && follows(members[at - 1], member); at--) members[at] = members[at - 1];
    members[at] = member;
  }
}

/**
 * Fills a tally of at most `maxSize` members, whose names must outlast it. The caller hands it to the reclaimer
 * or to `SortedSet.absorb`.
 */
export function buildTally(storage: Storage, maxSize: number, fill: (tally: Tally) => void): Tally {
  if (maxSize > MAX_LISTED_MEMBERS) return ScoreTable.build(storage, fill);
  const list = new ScoreList();
  fill(list);
  return list;
}
