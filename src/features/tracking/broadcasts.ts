import { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import { type HeapAllowance, heapBytesOf } from '../../engine/clients/heap-allowance';
import type { AclOffer } from '../offers/acl';
import type { Tracker } from './tracker';

class Audience {
  readonly trackers = new Set<Tracker>();
  /** Each key that changed in this turn, and the client that changed it if that was all. */
  readonly changes = new Map<string, Client | undefined>();
}

/** Tracking by prefix. The changes of one turn go out as one message for each prefix. */
export class Broadcasts {
  private readonly audiences = new Map<string, Audience>();
  private readonly pending = new Set<Audience>();

  constructor(
    private readonly allowance: HeapAllowance,
    private readonly acl: AclOffer,
  ) {}

  get prefixCount(): number {
    return this.audiences.size;
  }

  join(tracker: Tracker, prefix: string): void {
    if (tracker.prefixes.has(prefix)) return;
    this.allowance.take(tracker.client, heapBytesOf(prefix));
    const audience = this.audiences.get(prefix) ?? new Audience();
    this.audiences.set(prefix, audience);
    audience.trackers.add(tracker);
    tracker.prefixes.add(prefix);
  }

  leave(tracker: Tracker): void {
    for (const prefix of tracker.prefixes) {
      const { trackers } = this.audiences.get(prefix) as Audience;
      trackers.delete(tracker);
      this.allowance.giveBack(tracker.client, heapBytesOf(prefix));
      if (trackers.size === 0) this.audiences.delete(prefix);
    }
  }

  note(key: string, writer: Client | undefined): void {
    for (const [prefix, audience] of this.audiences) {
      if (!key.startsWith(prefix)) continue;
      const { changes } = audience;
      changes.set(key, changes.has(key) && changes.get(key) !== writer ? undefined : writer);
      this.pending.add(audience);
    }
  }

  send(): void {
    if (this.pending.size === 0) return;
    for (const { trackers, changes } of this.pending) {
      const changed = [...changes.keys()];
      for (const tracker of trackers) {
        const { client, options } = tracker;
        let keys = options.noLoop ? changed.filter((key) => tracker.heeds(changes.get(key))) : changed;
        // A key's name may be a secret, as a session's is.
        if (!this.acl.readsAllKeys(client))
          keys = keys.filter((key) => this.acl.mayRead(client, Slice.of(key)));
        if (keys.length > 0) tracker.invalidate(keys);
      }
      changes.clear();
    }
    this.pending.clear();
  }
}
