// Deletes the keys of slots that this shard has no more, a millisecond at a time.
//
// They have moved, and not gone, so nobody is notified. The log and replicas get an UNLINK for each few: any replica
// knows that command, and a snapshot that is taken half way is followed by just the deletions that it lacks.

import { Hook } from '../../../base/hook';
import type { Timer } from '../../../base/time/clock';
import { runSlice } from '../../../base/time/slices';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import type { Uses } from '../../../engine/module';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { Event } from '../../../store/events';
import { slotOf } from '../slots';
import type { Topology } from '../topology/topology';
import { HASH_RANGE } from './hash-bags';
import { listingOf } from './slot-listing';

const KEYS_PER_STEP = 128;

export type TrimmerHost = Uses<'clock' | 'keyspace' | 'effects' | 'dispatcher' | 'pause' | 'turn'>;

/** A job lasts until no slot is left. */
class TrimCounts {
  started = 0;
  completed = 0;
  cancelled = 0;
  /** Of the latest job. */
  keys = 0;
  trimmedKeys = 0;
}

export class Trimmer {
  readonly counts: TrimCounts = new TrimCounts();
  /** The slot has no keys left, or is not to be trimmed after all. */
  readonly slotDone = new Hook<[slot: number]>();
  /** The slots that are left, each with its cursor. */
  private readonly cursors = new Map<number, number>();
  private timer: Timer | undefined = undefined;

  constructor(
    private readonly engine: TrimmerHost,
    topology: Topology,
  ) {
    const { hooks } = topology;
    hooks.slotsLost.add((slots, isTaken) => isTaken && this.trim(slots));
    hooks.slotsGained.add((slots) => this.finish(slots));
    // A replica deletes what its primary says.
    hooks.roleChanged.add(() => topology.myself.isReplica && this.cancel());
    engine.keyspace.hooks.replaced.add(() => this.cancel());
    engine.pause.changed.add(() => this.plan());
  }

  get isBusy(): boolean {
    return this.cursors.size > 0;
  }

  has(slot: number): boolean {
    return this.cursors.has(slot);
  }

  trim(slots: Iterable<number>): void {
    const { counts } = listingOf(this.db.table);
    for (const slot of slots) {
      if (counts[slot] === 0 || this.has(slot)) continue;
      if (!this.isBusy)
        Object.assign(this.counts, { started: this.counts.started + 1, keys: 0, trimmedKeys: 0 });
      this.counts.keys += counts[slot];
      this.cursors.set(slot, 0);
    }
    this.plan();
  }

  /** Deletes at once what is left of these slots, because new keys may come to them. */
  finish(slots: Iterable<number>): void {
    for (const slot of slots) while (this.has(slot)) this.step(slot);
    this.plan();
  }

  cancel(): void {
    if (this.isBusy) this.counts.cancelled++;
    for (const slot of this.cursors.keys()) this.forget(slot);
    this.plan();
  }

  private get db(): Database {
    return this.engine.keyspace.database(0);
  }

  private plan(): void {
    const { clock, dispatcher, pause } = this.engine;
    dispatcher.calling.toggle(this.makeWay, this.isBusy);
    this.timer?.cancel();
    this.timer = this.isBusy && !pause.isActive ? clock.soon(() => this.engine.turn(this.work)) : undefined;
  }

  private readonly work = (): void => {
    const { clock, effects, pause } = this.engine;
    runSlice(clock, () => {
      const [slot] = this.cursors.keys();
      if (slot === undefined || pause.isActive || !listingOf(this.db.table).catchUp(slot)) return false;
      this.step(slot);
      effects.endUnit();
      return true;
    });
    this.plan();
  };

  /** A primary that has trimmed a slot may fill it again before its replica is done. */
  private readonly makeWay = (client: Client, command: Command, args: Args): void => {
    if (!client.isReplaying) return;
    for (const { index } of command.findKeys(args)) {
      const slot = slotOf(args.key(index));
      if (this.has(slot)) this.finish([slot]);
    }
  };

  private step(slot: number): void {
    const { db } = this;
    const { effects, keyspace } = this.engine;
    const listing = listingOf(db.table);
    const { entries, next } = listing.batch(slot, this.cursors.get(slot) as number, KEYS_PER_STEP);
    if (effects.active && entries.length > 0)
      effects.emit(
        db,
        'UNLINK',
        entries.map(({ key }) => key),
      );
    for (const entry of entries) {
      keyspace.hooks.beforeWrite.emit(keyspace.expiry.detachKey(entry));
      db.table.remove(entry);
      db.changed(entry.key, Event.Unnamed);
    }
    this.counts.trimmedKeys += entries.length;
    if (listing.counts[slot] > 0) return void this.cursors.set(slot, next % HASH_RANGE);
    if (this.cursors.size === 1) this.counts.completed++;
    this.forget(slot);
  }

  private forget(slot: number): void {
    this.cursors.delete(slot);
    this.slotDone.emit(slot);
  }
}
