import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { Host } from './host';
import type { Listing } from './listing';

const MAX_OPEN = 64;
const MAX_IDLE_MS = 60_000;
const MAX_CURSOR = 2 ** 31 - 1;
const UNKNOWN_CURSOR = new ReplyError('ERR the cursor is unknown or has timed out; start again without it');

interface Open {
  readonly listing: Listing;
  readonly user: string;
  readonly usedAt: number;
}

/** The listings that are under way. A cursor is good on any connection of the same user, in the same database. */
export class Cursors {
  /** The least recently used first. */
  private readonly open = new Map<number, Open>();
  private readonly sweeping: Timer;

  constructor(private readonly engine: Host) {
    this.sweeping = engine.clock.every(MAX_IDLE_MS, () => {
      for (const [cursor, { usedAt }] of this.open) {
        if (engine.clock.elapsedMs() - usedAt > MAX_IDLE_MS) this.open.delete(cursor);
      }
    });
  }

  /** A cursor is good once. */
  take(cursor: number, { caller, db }: Client): Listing {
    const found = this.open.get(cursor);
    if (found?.user !== caller.userName || found.listing.db !== db) throw UNKNOWN_CURSOR;
    this.open.delete(cursor);
    return found.listing;
  }

  /** Returns the cursor to go on with: 0 if the listing is over. */
  put(listing: Listing, { caller }: Client): number {
    if (listing.isOver) return 0;
    const { open, engine } = this;
    if (open.size === MAX_OPEN) open.delete(open.keys().next().value as number);
    let cursor = 0;
    while (cursor === 0 || open.has(cursor)) cursor = engine.random.below(MAX_CURSOR);
    open.set(cursor, { listing, user: caller.userName, usedAt: engine.clock.elapsedMs() });
    return cursor;
  }

  stop(): void {
    this.sweeping.cancel();
  }
}
