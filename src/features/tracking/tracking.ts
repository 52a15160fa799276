// Client-side caching: tells clients when what they have read goes stale, by a write, by expiry or by eviction.
//
// Once a key's readers are told, they are forgotten until they read it again. A client that stops tracking
// stays in the table until its keys change, or the last tracker has gone.

import type { Slice } from '../../base/bytes/slice';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import { heapBytesOf } from '../../engine/clients/heap-allowance';
import { type Command, Flag } from '../../engine/command';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import { Broadcasts } from './broadcasts';
import type { Host, Offers } from './host';
import { ReadTable } from './read-table';
import { Tracker, type TrackingOptions } from './tracker';

/** Half of what a Map can hold. */
const MAX_TABLE_KEYS = 2 ** 23;
/** A full table sheds this share of its keys at once, since finding the oldest is not free. */
const SHED_SHARE = 1 / 1024;
const MAX_SHED_PER_TURN = 4096;
/** Whatever the settings say, the table takes no more than this share of what clients may keep on the heap. */
const ALLOWANCE_SHARE = 1 / 4;
const UNCHECKED_TABLE_BYTES = 1024 * 1024;

export class Tracking {
  /** By client id. */
  readonly trackers = new Map<number, Tracker>();
  readonly table: ReadTable = new ReadTable();
  readonly broadcasts: Broadcasts;
  private maxKeys = MAX_TABLE_KEYS;
  /** The next change is an expiry, and so not the doing of the client being served. */
  private isExpiring = false;
  private wasFlushed = false;
  private nextShedding: Timer | undefined;

  constructor(
    readonly engine: Host,
    { acl }: Offers,
  ) {
    this.broadcasts = new Broadcasts(engine.allowance, acl);
    engine.hooks.reset.add((client) => this.disable(client));
    engine.config.watch('tracking-table-max-keys', (maxKeys) => {
      this.maxKeys = Math.min(maxKeys || Infinity, MAX_TABLE_KEYS);
    });
  }

  enable(client: Client, options: TrackingOptions, prefixes: readonly string[]): void {
    this.engine.allowance.check(
      client,
      prefixes.reduce((sum, prefix) => sum + heapBytesOf(prefix), 0),
    );
    const tracker = this.trackers.get(client.id) ?? new Tracker(this.engine, client, options);
    tracker.options = options;
    tracker.isRedirectBroken = false;
    this.trackers.set(client.id, tracker);
    if (options.mode === 'bcast') {
      for (const prefix of prefixes.length > 0 ? prefixes : ['']) this.broadcasts.join(tracker, prefix);
    }
    this.attach();
  }

  disable(client: Client): void {
    const tracker = this.trackers.get(client.id);
    if (!tracker) return;
    this.trackers.delete(client.id);
    this.broadcasts.leave(tracker);
    if (this.trackers.size === 0) this.table.clear();
    this.attach();
  }

  stop(): void {
    this.nextShedding?.cancel();
  }

  private attach(): void {
    const { dispatcher, keyspace, hooks } = this.engine;
    const isOn = this.trackers.size > 0;
    dispatcher.called.toggle(this.called, isOn);
    dispatcher.finished.toggle(this.finished, isOn);
    keyspace.hooks.changed.toggle(this.changed, isOn);
    keyspace.hooks.keyExpiring.toggle(this.expiring, isOn);
    keyspace.hooks.memberExpiring.toggle(this.expiring, isOn);
    keyspace.hooks.replaced.toggle(this.replaced, isOn);
    hooks.turnEnded.toggle(this.turnEnded, isOn);
  }

  private readonly called = (client: Client, command: Command, args: Args): void => {
    // A read-only script has read what its calls read, whatever keys it was given.
    if (!(command.flags & Flag.ReadOnly) || command.flags & Flag.Wrapper) return;
    const { id } = client.caller;
    if (!this.trackers.get(id)?.cachesThisRead) return;
    for (const { index } of command.findKeys(args)) this.table.add(args.text(index), id);
    if (this.table.heapBytes > UNCHECKED_TABLE_BYTES) this.fitInHeap();
  };

  private readonly finished = (client: Client): void => {
    this.reportFlush();
    const tracker = this.trackers.get(client.id);
    if (tracker && !client.transaction && client.lastCommand?.parent?.name !== 'client') {
      tracker.hasCachingChoice = false;
    }
  };

  private readonly expiring = (): void => {
    this.isExpiring = true;
  };

  private readonly changed = (db: Database, key: Slice): void => {
    const { current, depth } = this.engine.dispatcher;
    const writer = depth > 0 && !this.isExpiring ? current : undefined;
    this.isExpiring = false;
    const name = key.toString();
    this.broadcasts.note(db.id, name, writer);
    this.invalidate(name, writer);
  };

  /** FLUSHALL replaces each database in turn, but is reported once. */
  private readonly replaced = (): void => {
    this.table.clear();
    this.wasFlushed = true;
  };

  private readonly turnEnded = (): void => {
    this.reportFlush();
    this.broadcasts.send();
    if (this.table.size > this.maxKeys) this.shed();
  };

  private invalidate(key: string, writer?: Client): void {
    for (const id of this.table.take(key)) {
      const tracker = this.trackers.get(id);
      if (tracker && tracker.options.mode !== 'bcast' && tracker.heeds(writer)) tracker.invalidate([key]);
    }
  }

  private reportFlush(): void {
    if (!this.wasFlushed) return;
    this.wasFlushed = false;
    for (const tracker of this.trackers.values()) tracker.invalidate();
  }

  /** At once, since one script or transaction can read millions of keys. */
  private fitInHeap(): void {
    const { table } = this;
    const maxBytes = this.engine.allowance.totalBytes * ALLOWANCE_SHARE;
    if (table.heapBytes <= maxBytes) return;
    for (const key of table.keys()) {
      if (table.heapBytes <= maxBytes * (1 - SHED_SHARE)) break;
      this.invalidate(key);
    }
  }

  private shed(): void {
    const { table, maxKeys, engine } = this;
    const goal = Math.max(Math.ceil(maxKeys * (1 - SHED_SHARE)), table.size - MAX_SHED_PER_TURN);
    for (const key of table.keys()) {
      if (table.size <= goal) break;
      this.invalidate(key);
    }
    if (table.size <= maxKeys) return;
    this.nextShedding ??= engine.clock.soon(() =>
      engine.turn(() => {
        this.nextShedding = undefined;
      }),
    );
  }
}
