import type { Handle, Memory } from '../../../memory/memory';
import type { Reclaimable } from '../../../memory/reclaimer';
import { IntList } from '../storage/int-list';
import type { SlotMap, SlotWalk } from '../storage/slots';

/** Frees what is no longer used, a little at a time. It lists the slots first, since the walk reads them. */
export class Disposal implements Reclaimable {
  private readonly slots = new IntList();
  private readonly walk: SlotWalk;
  private isListed = false;

  constructor(
    private readonly memory: Memory,
    owner: { walk(map: SlotMap): SlotWalk },
  ) {
    this.walk = owner.walk((handle: Handle) => {
      this.slots.push(handle);
      return handle;
    });
  }

  dismantle(count: number): boolean {
    const { slots } = this;
    for (const enough = slots.length + count; !this.isListed && slots.length < enough; )
      this.isListed = this.walk.next().done === true;
    if (!this.isListed) return false;
    for (let left = count; left > 0 && slots.length > 0; left--)
      this.memory.free(slots.items[--slots.length]);
    return slots.length === 0;
  }
}
