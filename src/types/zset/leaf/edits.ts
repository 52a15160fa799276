// Changes to a leaf. None of them allocates, so none can fail: the caller makes room first.

import { copyBytes, moveBytes } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { type Handle, NULL } from '../../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import { type Leaf, leafBytes, MARK_BYTES } from './leaf';
import { LONG, lengthByteOf, storedBytesOf, tagOf, writeStub } from './names';
import { readScore, type Width, widthOf, writeScore } from './scores';

/** Up to here, a loop beats three calls into native code. */
const MAX_SLID_SINGLY = 8;

export function bytesAfterInsert(leaf: Leaf, name: Slice, score: number): number {
  const width = Math.max(leaf.width, widthOf(score));
  return leafBytes(leaf.count + 1, width, leaf.nameBytes + storedBytesOf(name.length));
}

/** Writes over the current member. `slot` is what `setAside` gave for the name. */
export function writeMember(leaf: Leaf, name: Slice, slot: Handle, score: number): void {
  const { block, index, width } = leaf;
  const hash = leaf.storage.hasher.of(name);
  block.setUint8(leaf.tagsAt + index, tagOf(hash));
  block.setUint8(leaf.lengthsAt + index, lengthByteOf(name.length));
  writeScore(block, leaf.scoresAt + (index << width), width, score);
  if (slot === NULL) name.copyTo(block, leaf.nameAt);
  else writeStub(block, leaf.nameAt, slot, name.length, hash);
}

/** Stays at the same member. */
export function widen(leaf: Leaf, width: Width): void {
  const { block, count, index, scoresAt, nameBytes } = leaf;
  moveBytes(block, leaf.namesAt, scoresAt + (count << width), nameBytes);
  for (let i = count - 1; i >= 0; i--) writeScore(block, scoresAt + (i << width), width, leaf.scoreAt(i));
  leaf.format(block, leaf.start, count, width, nameBytes).seek(index);
}

/** Needs room for `bytesAfterInsert`. */
export function insert(leaf: Leaf, name: Slice, slot: Handle, score: number): void {
  if (widthOf(score) > leaf.width) widen(leaf, widthOf(score));
  leaf.seek(leaf.placeFor(name, score));
  const { block, index, width, nameAt } = leaf;
  const tagAt = leaf.tagsAt + index;
  const lengthAt = leaf.lengthsAt + index;
  const scoreAt = leaf.scoresAt + (index << width);
  const shift = MARK_BYTES + (1 << width);
  const nameBytes = storedBytesOf(name.length);
  // The tail of one array and the head of the next move together.
  moveBytes(block, nameAt, nameAt + shift + nameBytes, leaf.end - nameAt);
  moveBytes(block, scoreAt, scoreAt + shift, nameAt - scoreAt);
  moveBytes(block, lengthAt, lengthAt + MARK_BYTES, scoreAt - lengthAt);
  moveBytes(block, tagAt, tagAt + 1, lengthAt - tagAt);
  leaf.format(block, leaf.start, leaf.count + 1, width, leaf.nameBytes + nameBytes);
  leaf.index = index;
  leaf.nameAt = nameAt + shift;
  writeMember(leaf, name, slot, score);
}

/** Takes out `count` members from the current one on, and leaves the slots of long names to the caller. */
export function cut(leaf: Leaf, count: number): void {
  const { block, index, width, nameAt } = leaf;
  const tagAt = leaf.tagsAt + index + count;
  const lengthAt = leaf.lengthsAt + index + count;
  const scoreAt = leaf.scoresAt + ((index + count) << width);
  const shift = count * MARK_BYTES + (count << width);
  const nameBytes = leaf.nameBytesBetween(index, index + count);
  moveBytes(block, tagAt, tagAt - count, lengthAt - count - tagAt);
  moveBytes(block, lengthAt, lengthAt - count * MARK_BYTES, scoreAt - (count << width) - lengthAt);
  moveBytes(block, scoreAt, scoreAt - shift, nameAt - scoreAt);
  moveBytes(block, nameAt + nameBytes, nameAt - shift, leaf.end - nameAt - nameBytes);
  leaf.format(block, leaf.start, leaf.count - count, width, leaf.nameBytes - nameBytes);
}

/** Gives the current member, whose name this is, another score that fits the leaf's width. */
export function rescore(leaf: Leaf, name: Slice, score: number): void {
  const { block, index: from, width, nameAt, nameSlot } = leaf;
  const place = leaf.placeFor(name, score);
  if (place === from || place === from + 1) {
    return writeScore(block, leaf.scoresAt + (from << width), width, score);
  }
  const nameBytes = storedBytesOf(name.length);
  leaf.seek(place);
  // Only the members that it passes move, each by one place.
  if (place < from) {
    slide(leaf, place, place + 1, from - place);
    moveBytes(block, leaf.nameAt, leaf.nameAt + nameBytes, nameAt - leaf.nameAt);
  } else {
    slide(leaf, from + 1, from, place - from - 1);
    leaf.index--;
    leaf.nameAt -= nameBytes;
    moveBytes(block, nameAt + nameBytes, nameAt, leaf.nameAt - nameAt);
  }
  writeMember(leaf, name, nameSlot, score);
}

/** Moves all of some members but their names, by one place. */
function slide(leaf: Leaf, from: number, to: number, count: number): void {
  const { block, tagsAt, lengthsAt, scoresAt, width } = leaf;
  if (count > MAX_SLID_SINGLY) {
    moveBytes(block, tagsAt + from, tagsAt + to, count);
    moveBytes(block, lengthsAt + from, lengthsAt + to, count);
    return moveBytes(block, scoresAt + (from << width), scoresAt + (to << width), count << width);
  }
  const step = from - to;
  for (let left = count, at = step > 0 ? to : from + count; left > 0; left--, at += step) {
    block.setUint8(tagsAt + at, block.getUint8(tagsAt + at + step));
    block.setUint8(lengthsAt + at, block.getUint8(lengthsAt + at + step));
    writeScore(
      block,
      scoresAt + (at << width),
      width,
      readScore(block, scoresAt + ((at + step) << width), width),
    );
  }
}

/** Copies the source's members from its current one on over the target's, and leaves the target after them. */
export function copyRest(source: Leaf, target: Leaf): void {
  const { block, index, width } = target;
  const count = source.count - source.index;
  const nameBytes = source.end - source.nameAt;
  copyBytes(source.block, source.tagsAt + source.index, block, target.tagsAt + index, count);
  copyBytes(source.block, source.lengthsAt + source.index, block, target.lengthsAt + index, count);
  for (let i = 0; i < count; i++) {
    writeScore(block, target.scoresAt + ((index + i) << width), width, source.scoreAt(source.index + i));
  }
  copyBytes(source.block, source.nameAt, block, target.nameAt, nameBytes);
  target.index += count;
  target.nameAt += nameBytes;
}

/** Visits the slots of `count` members from the current one on, and stays where it is. */
export function visitLongNames(leaf: Leaf, count: number, visit: SlotVisitor): void {
  const { index } = leaf;
  for (; leaf.index < index + count; leaf.next()) {
    if (leaf.lengthByte === LONG) visitHandleAt(leaf.block, leaf.nameAt, visit);
  }
  leaf.seek(index);
}

export function freeLongNames(leaf: Leaf, count: number): void {
  visitLongNames(leaf, count, (slot) => {
    leaf.storage.memory.free(slot);
    return NULL;
  });
}
