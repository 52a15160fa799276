import type { Handle } from '../../memory/memory';
import type { Forking } from '../entries/value-type';

/** For a type that can share nearly all of its slots, so that a fork's cost is their number. */
export function forkingWhileFew(visitSlots: Forking['visitSlots'], maxSlots: number): Forking {
  return {
    visitSlots,
    isPossible(entry) {
      let slots = 0;
      const count = (handle: Handle): Handle => {
        slots++;
        return handle;
      };
      let cursor = 0;
      do cursor = visitSlots(entry, cursor, count, count);
      while (cursor !== 0 && slots <= maxSlots);
      return slots <= maxSlots;
    },
  };
}
