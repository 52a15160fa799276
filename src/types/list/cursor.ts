import { type Block, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Memory } from '../../memory/memory';
import type { ReplyWriter } from '../../resp/writer';
import { touchStretch } from '../../store/touch';
import { LINK_BYTES, readElement, replyWithElement, stepAhead, stepBehind, type Wanted } from './run';

const MIN_STEPS_TO_TOUCH = 8;
const MAX_MEAN_BYTES_TO_TOUCH = 256;

/** A place in a run: on a link, between two elements. It is good until the list is next written. */
export class Cursor {
  constructor(
    readonly block: Block,
    public at: number,
    /** The tag of the element behind. */
    public behind: number,
    /** How many of the run's elements are behind. */
    public index: number,
    /** How many elements the run has. */
    public count: number,
    /** Which of its store's runs this is. */
    readonly run: number,
  ) {}

  /** The place after `index` elements of the run in these bytes, reached from the nearer end. */
  static in(
    memory: Memory,
    block: Block,
    start: number,
    end: number,
    count: number,
    run: number,
    index: number,
  ): Cursor {
    const isNearStart = index * 2 <= count;
    const at = isNearStart ? start : end - LINK_BYTES;
    const behind = isNearStart ? 0 : block.getUint8(at);
    const cursor = new Cursor(block, at, behind, isNearStart ? 0 : count, count, run);
    const steps = Math.abs(index - cursor.index);
    // Long elements are stepped over, so most of their bytes are not wanted.
    if (steps >= MIN_STEPS_TO_TOUCH && end - start <= count * MAX_MEAN_BYTES_TO_TOUCH)
      touchStretch(memory, block, at, (start + ((end - start) * index) / count) | 0);
    if (steps > 0) cursor.moveTo(index);
    return cursor;
  }

  /** The tag of the element ahead. */
  get ahead(): number {
    return this.block.getUint8(this.at) ^ this.behind;
  }

  moveTo(index: number): void {
    const { block } = this;
    let { at, behind } = this;
    for (let left = index - this.index; left > 0; left--) {
      behind ^= block.getUint8(at);
      at += stepAhead(block, at, behind);
    }
    for (let left = this.index - index; left > 0; left--) {
      at -= stepBehind(block, at, behind);
      behind ^= block.getUint8(at);
    }
    this.at = at;
    this.behind = behind;
    this.index = index;
  }

  /** The element ahead. */
  read(digitBlock: Block): Slice {
    return readElement(this.block, this.at, this.ahead, digitBlock);
  }

  /** How many elements there are from the one ahead to the end of the run, or with `backward` to its start. */
  reach(backward: boolean): number {
    return backward ? this.index + 1 : this.count - this.index;
  }

  /** Writes `count` elements, at least one, from the one ahead on. The cursor stays where it is. */
  replyWith(reply: ReplyWriter, count: number, backward: boolean, digitBlock: Block): void {
    const { block } = this;
    for (let left = count, { at, ahead: tag } = this; ; ) {
      replyWithElement(reply, block, at, tag, digitBlock);
      if (--left === 0) return;
      const link = backward ? at : at + stepAhead(block, at, tag);
      tag ^= block.getUint8(link);
      at = backward ? link - stepBehind(block, link, tag) : link;
    }
  }

  /**
   * Goes over the same elements as `replyWith`, and tells `found` how far away each equal one is. Returns false as
   * soon as that does.
   */
  search(count: number, backward: boolean, wanted: Wanted, found: (distance: number) => boolean): boolean {
    const { block } = this;
    for (let distance = 0, { at, ahead: tag } = this; ; ) {
      const step = stepAhead(block, at, tag);
      if (wanted.isAt(block, at, step, tag) && !found(distance)) return false;
      if (++distance === count) return true;
      const link = backward ? at : at + step;
      tag ^= block.getUint8(link);
      at = backward ? link - stepBehind(block, link, tag) : link;
    }
  }

  /**
   * Removes the equal elements among the next `count`, and closes up the run, which ends at `end`. Returns by how
   * many bytes it is shorter. The cursor then tells only the run's new `count`.
   */
  squeezeOut(count: number, unwanted: Wanted, end: number): number {
    const { block } = this;
    let { at, ahead: tag, at: keptEnd, behind: keptTag } = this;
    for (let left = count; left > 0; left--) {
      const step = stepAhead(block, at, tag);
      if (unwanted.isAt(block, at, step, tag)) {
        this.count--;
      } else {
        moveBytes(block, at, keptEnd, step);
        block.setUint8(keptEnd, keptTag ^ tag);
        keptEnd += step;
        keptTag = tag;
      }
      at += step;
      tag ^= block.getUint8(at);
    }
    moveBytes(block, at, keptEnd, end - at);
    block.setUint8(keptEnd, keptTag ^ tag);
    return at - keptEnd;
  }
}
