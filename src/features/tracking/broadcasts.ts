import type { Client } from '../../engine/client';
import { type HeapAllowance, heapBytesOf } from '../../engine/clients/heap-allowance';
import type { AclOffer } from '../offers/acl';
import type { Tracker } from './tracker';

interface Change {
  /** The client that changed the key, if that was all. */
  writer: Client | undefined;
  readonly databaseIds: number[];
}

class Audience {
  readonly trackers = new Set<Tracker>();
  /** By key, in this turn. */
  readonly changes = new Map<string, Change>();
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

  note(databaseId: number, key: string, writer: Client | undefined): void {
    for (const [prefix, audience] of this.audiences) {
      if (!key.startsWith(prefix)) continue;
      const { changes } = audience;
      const change = changes.get(key);
      if (!change) changes.set(key, { writer, databaseIds: [databaseId] });
      else {
        if (change.writer !== writer) change.writer = undefined;
        if (!change.databaseIds.includes(databaseId)) change.databaseIds.push(databaseId);
      }
      this.pending.add(audience);
    }
  }

  send(): void {
    if (this.pending.size === 0) return;
    for (const { trackers, changes } of this.pending) {
      const all = [...changes.keys()];
      for (const tracker of trackers) {
        const isFiltered = tracker.options.noLoop || !this.acl.readsAllKeys(tracker.client);
        const keys = isFiltered
          ? all.filter((key) => this.concerns(tracker, key, changes.get(key) as Change))
          : all;
        if (keys.length > 0) tracker.invalidate(keys);
      }
      changes.clear();
    }
    this.pending.clear();
  }

  /** A key's name may be a secret, as a session's is. */
  private concerns(tracker: Tracker, key: string, { writer, databaseIds }: Change): boolean {
    return tracker.heeds(writer) && databaseIds.some((id) => this.acl.mayRead(tracker.client, id, key));
  }
}
