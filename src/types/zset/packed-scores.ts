// A small sorted set, inside its entry: a 2-byte count, then the members in order, each as its name behind its
// length and then its score. A score is a byte that is either a small whole number or says what follows.
// Negative zero is stored as zero, as in Redis's small sorted sets.

import { type Block, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../../store/entries/entry';
import { MAX_INLINE_BYTES } from '../../store/entries/entry-layout';
import { readSized, sizedBytes, sizedEquals, skipSized, writeSized } from '../../store/entries/sized-bytes';
import {
  type MemberRef,
  NO_MEMBER,
  type ScoreSource,
  type ScoreStore,
  type ScoreTest,
  type ScoreVisitor,
} from './score-store';

export const COUNT_BYTES = 2;

// A tag is MAX_TINY plus the number of bytes that follow it.
const MAX_TINY = 0xf7;
const INT16_TAG = MAX_TINY + 2;
const INT32_TAG = MAX_TINY + 4;
const DOUBLE_TAG = MAX_TINY + 8;
const MAX_MEMBER_OVERHEAD = 3 + 1 + 8;

function tagOf(score: number): number {
  const whole = score | 0;
  if (whole !== score) return DOUBLE_TAG;
  if (whole >= 0 && whole <= MAX_TINY) return whole;
  return (whole << 16) >> 16 === whole ? INT16_TAG : INT32_TAG;
}

function scoreBytes(tag: number): number {
  return tag <= MAX_TINY ? 1 : 1 + tag - MAX_TINY;
}

function readScore(block: Block, at: number): number {
  const tag = block.getUint8(at);
  if (tag <= MAX_TINY) return tag;
  if (tag === DOUBLE_TAG) return block.getFloat64(at + 1, true);
  return tag === INT16_TAG ? block.getInt16(at + 1, true) : block.getInt32(at + 1, true);
}

function writeScore(block: Block, at: number, tag: number, score: number): number {
  block.setUint8(at, tag);
  if (tag === DOUBLE_TAG) block.setFloat64(at + 1, score, true);
  else if (tag === INT32_TAG) block.setInt32(at + 1, score, true);
  else if (tag === INT16_TAG) block.setInt16(at + 1, score, true);
  return at + scoreBytes(tag);
}

function skipScore(block: Block, at: number): number {
  return at + scoreBytes(block.getUint8(at));
}

function skipMembers(block: Block, start: number, count: number): number {
  let at = start;
  for (let i = 0; i < count; i++) at = skipScore(block, skipSized(block, at));
  return at;
}

/** A `MemberRef` here is an offset in the value. */
export class PackedScores implements ScoreStore {
  constructor(private readonly entry: Entry) {}

  get size(): number {
    return this.entry.block.getUint16(this.entry.valueStart, true);
  }

  hasRoomFor(name: Slice): boolean {
    return this.entry.valueLength + name.length + MAX_MEMBER_OVERHEAD <= MAX_INLINE_BYTES;
  }

  find(name: Slice): MemberRef {
    const { block, valueStart, valueLength } = this.entry;
    const end = valueStart + valueLength;
    for (let at = valueStart + COUNT_BYTES; at < end; at = skipScore(block, skipSized(block, at))) {
      if (sizedEquals(block, at, name)) return at - valueStart;
    }
    return NO_MEMBER;
  }

  nameAt(member: MemberRef): Slice {
    return readSized(this.entry.block, this.entry.valueStart + member);
  }

  scoreAt(member: MemberRef): number {
    const { block, valueStart } = this.entry;
    return readScore(block, skipSized(block, valueStart + member));
  }

  rankAt(member: MemberRef): number {
    let rank = 0;
    for (let other = COUNT_BYTES; other < member; other = this.after(other)) rank++;
    return rank;
  }

  countBelowScore(score: number, orEqual: boolean): number {
    const { size } = this;
    const { block, valueStart } = this.entry;
    for (let rank = 0, at = valueStart + COUNT_BYTES; rank < size; rank++) {
      const scoreAt = skipSized(block, at);
      const other = readScore(block, scoreAt);
      if (orEqual ? other > score : other >= score) return rank;
      at = skipScore(block, scoreAt);
    }
    return size;
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    const { size } = this;
    for (let rank = 0, member = COUNT_BYTES; rank < size; rank++, member = this.after(member)) {
      const order = this.nameAt(member).compare(name);
      if (orEqual ? order > 0 : order >= 0) return rank;
    }
    return size;
  }

  put(found: MemberRef, name: Slice, score: number): void {
    const { entry } = this;
    const tag = tagOf(score);
    const at = this.makeRoom(found, this.placeFor(name, score), sizedBytes(name.length) + scoreBytes(tag));
    writeScore(entry.block, writeSized(entry.block, at, name), tag, score);
  }

  /** Fills an empty set with all of another, in one move. Returns false, and does nothing, if it is too long. */
  tryCopy(source: ScoreSource, maxNameBytes: number): boolean {
    const { entry } = this;
    let bytes = 0;
    source.walk(0, source.size, false, (name, score) => {
      bytes +=
        name.length > maxNameBytes ? MAX_INLINE_BYTES : sizedBytes(name.length) + scoreBytes(tagOf(score));
    });
    if (COUNT_BYTES + bytes > MAX_INLINE_BYTES) return false;
    let at = entry.splice(COUNT_BYTES, 0, bytes);
    source.walk(0, source.size, false, (name, score) => {
      at = writeScore(entry.block, writeSized(entry.block, at, name), tagOf(score), score);
    });
    this.addToSize(source.size);
    return true;
  }

  remove(member: MemberRef): void {
    this.entry.splice(member, this.after(member) - member, 0);
    this.addToSize(-1);
  }

  removeRange(from: number, to: number): void {
    const { block, valueStart } = this.entry;
    const start = skipMembers(block, valueStart + COUNT_BYTES, from);
    this.entry.splice(start - valueStart, skipMembers(block, start, to - from) - start, 0);
    this.addToSize(from - to);
  }

  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void {
    const { block, valueStart } = this.entry;
    let at = skipMembers(block, valueStart + COUNT_BYTES, from);
    if (reverse) return this.walkBack(at - valueStart, to - from, visit);
    for (let rank = from; rank < to; rank++) {
      const name = readSized(block, at);
      const scoreAt = name.start + name.length;
      visit(name, readScore(block, scoreAt));
      at = skipScore(block, scoreAt);
    }
  }

  walkWhere(from: number, to: number, test: ScoreTest, visit: ScoreVisitor): void {
    this.walk(from, to, false, (name, score) => test(score) && visit(name, score));
  }

  scan(_cursor: number, _count: number, visit: ScoreVisitor): number {
    this.walk(0, this.size, false, visit);
    return 0;
  }

  list(): MemberRef[] {
    return this.listFrom(COUNT_BYTES, this.size);
  }

  draw(): MemberRef {
    const { block, valueStart, storage } = this.entry;
    return skipMembers(block, valueStart + COUNT_BYTES, storage.random.below(this.size)) - valueStart;
  }

  /** Members can only be stepped through forwards, so their places are noted first. */
  private walkBack(first: MemberRef, count: number, visit: ScoreVisitor): void {
    const members = this.listFrom(first, count);
    for (let i = count - 1; i >= 0; i--) visit(this.nameAt(members[i]), this.scoreAt(members[i]));
  }

  private listFrom(first: MemberRef, count: number): MemberRef[] {
    const members: MemberRef[] = new Array(count);
    for (let i = 0, member = first; i < count; i++, member = this.after(member)) members[i] = member;
    return members;
  }

  private after(member: MemberRef): MemberRef {
    const { block, valueStart } = this.entry;
    return skipScore(block, skipSized(block, valueStart + member)) - valueStart;
  }

  /** The first member that sorts after this one, or the end. */
  private placeFor(name: Slice, score: number): MemberRef {
    const { block, valueStart, valueLength } = this.entry;
    const end = valueStart + valueLength;
    let at = valueStart + COUNT_BYTES;
    while (at < end) {
      const scoreAt = skipSized(block, at);
      const other = readScore(block, scoreAt);
      if (other > score || (other === score && readSized(block, at).compare(name) > 0)) break;
      at = skipScore(block, scoreAt);
    }
    return at - valueStart;
  }

  /** Opens a gap before `target`, in place of `old` if there is one, and returns where it starts. */
  private makeRoom(old: MemberRef, target: MemberRef, bytes: number): number {
    const { entry } = this;
    if (old === NO_MEMBER) {
      const at = entry.splice(target, 0, bytes);
      this.addToSize(1);
      return at;
    }
    const oldBytes = this.after(old) - old;
    // The slot is resized where the member is; then the members in between slide over that gap.
    const gap = entry.splice(old, oldBytes, bytes);
    if (target <= old) {
      moveBytes(entry.block, entry.valueStart + target, entry.valueStart + target + bytes, old - target);
      return entry.valueStart + target;
    }
    const between = target - old - oldBytes;
    moveBytes(entry.block, gap + bytes, gap, between);
    return gap + between;
  }

  private addToSize(change: number): void {
    this.entry.block.setUint16(this.entry.valueStart, this.size + change, true);
  }
}
