import { Cause } from '../../store/removals';
import { NO_SLOT, RING_SLOTS, type Ring } from './ring';

/** A power of two, well above the slots of a ring. */
const TABLE_SLOTS = 32_768;

/**
 * Before a lap of the clients' ring is written over: a key that it has as deleted or renamed must not go back to an
 * earlier expiry, so the deletion takes that one's slot. An overwrite does not, since it leaves a key in being. One
 * pass for each lap costs a fraction of what a lookup for each deletion would.
 */
export function carryOver(byClients: Ring, byServer: Ring): void {
  const { size } = byServer;
  if (size === 0) return;
  const deletions = indexDeletions(byClients);
  for (let slot = 0; slot < size; slot++) {
    const deletion = deletions[placeOf(deletions, byClients, byServer.hashAt(slot), byServer.checkAt(slot))];
    if (deletion !== NO_SLOT && byClients.stampAt(deletion) > byServer.numberAt(slot)) {
      const removal = byClients.read(deletion);
      // A flush may have been written there since.
      if (removal.time >= byServer.read(slot).time) byServer.overwrite(slot, removal);
    }
  }
}

/** A hash table of each key's last deletion. */
function indexDeletions(ring: Ring): Int16Array {
  const table = new Int16Array(TABLE_SLOTS).fill(NO_SLOT);
  for (let slot = 0; slot < RING_SLOTS; slot++) {
    if (ring.causeAt(slot) === Cause.Overwritten) continue;
    table[placeOf(table, ring, ring.hashAt(slot), ring.checkAt(slot))] = slot;
  }
  return table;
}

function placeOf(table: Int16Array, ring: Ring, hash: number, check: number): number {
  let place = hash & (TABLE_SLOTS - 1);
  while (table[place] !== NO_SLOT && !ring.isOfKey(table[place], hash, check))
    place = (place + 1) & (TABLE_SLOTS - 1);
  return place;
}
