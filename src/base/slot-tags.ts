import { Block } from './bytes/block';
import { SLOT_COUNT, slotAt } from './hash-slot';
import { MAX_INT64_CHARS, writeInt64 } from './numbers/int64';

/**
 * Hash tags that put a key in a chosen slot: for each slot, the least number that hashes to it. Their order has
 * nothing to do with that of the slots, so the least tag of a shard seldom changes as ranges of slots come and go.
 */
export class SlotTags {
  /** Those that are known so far, the least first. */
  private readonly bySlot = new Map<number, number>();
  private readonly digits = Block.allocate(MAX_INT64_CHARS);
  private nextTag = 0;

  /** The least tag whose slot passes the test, with its braces. */
  find(test: (slot: number) => boolean): { tag: string; slot: number } | undefined {
    this.learnOne();
    // A Map's iterator gets to what is added meanwhile.
    for (const [slot, tag] of this.bySlot) {
      if (test(slot)) return { tag: `{${tag}}`, slot };
      this.learnOne();
    }
    return undefined;
  }

  private learnOne(): void {
    const { bySlot, digits } = this;
    for (const { size } = bySlot; bySlot.size === size && size < SLOT_COUNT; this.nextTag++) {
      const slot = slotAt(digits, 0, writeInt64(digits, 0, this.nextTag));
      if (!bySlot.has(slot)) bySlot.set(slot, this.nextTag);
    }
  }
}
