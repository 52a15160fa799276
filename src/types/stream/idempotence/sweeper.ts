// Gives back the memory of idempotent IDs that have expired. No reply depends on it, so it goes by key, and a stream
// that has been loaded or renamed is taken up when it next gets such an ID.
//
// Each table of data has a mirror, in which such a stream's key has the time of its next sweep for a deadline. That
// keeps them off the JavaScript heap and in order.

import type { Timer } from '../../../base/time/clock';
import { runSlice } from '../../../base/time/slices';
import type { Uses } from '../../../engine/module';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import type { KeyTable } from '../../../store/key-table';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import type { Ledger } from './ledger';

/** A sweep is due this long after the duration, and waits this long for a stream that is being saved. */
const DELAY_MS = 1000;
/** An ID may be from further in the future than a deadline can be. */
const LATEST_MS = 2 ** 52;

export type SweeperHost = Uses<'clock' | 'keyspace' | 'turn'>;

export class Sweeper {
  private readonly mirrors = new Map<KeyTable, KeyTable>();
  private timer: Timer | undefined = undefined;
  private aimedAt = NO_DEADLINE;

  constructor(private readonly engine: SweeperHost) {}

  /** Sees to it that the stream is swept until its ledger has no producers. */
  watch({ table }: Database, stream: Stream, ledger: Ledger): void {
    const { key } = stream.entry;
    const mirror = this.mirrors.get(table) ?? this.addMirror(table);
    if (mirror.find(key)) return;
    const image = mirror.allocateEmpty(key, 0, STREAM);
    try {
      mirror.insert(image);
      mirror.setDeadline(image, this.nextSweepOf(stream, ledger));
    } catch (error) {
      mirror.remove(image);
      throw error;
    }
    this.aim();
  }

  stop(): void {
    this.timer?.cancel();
  }

  private addMirror(table: KeyTable): KeyTable {
    const { keyspace } = this.engine;
    const mirror = keyspace.createTable();
    this.mirrors.set(table, mirror);
    keyspace.hooks.replaced.toggle(this.replaced, true);
    return mirror;
  }

  private dropMirror(table: KeyTable): void {
    this.mirrors.get(table)?.release();
    this.mirrors.delete(table);
  }

  private readonly replaced = (_: Database, previous: KeyTable, cause: 'flush' | 'swap'): void => {
    if (cause === 'flush') this.dropMirror(previous);
  };

  /** When all that it has now has expired. */
  private nextSweepOf({ lastId }: Stream, ledger: Ledger): number {
    const newest = Math.max(this.engine.keyspace.now, Math.min(lastId.roundedMs, LATEST_MS));
    return newest + ledger.durationMs + DELAY_MS;
  }

  private aim(): void {
    let earliest = NO_DEADLINE;
    for (const mirror of this.mirrors.values()) earliest = Math.min(earliest, mirror.earliestDeadline);
    if (earliest >= this.aimedAt) return;
    this.timer?.cancel();
    this.aimedAt = earliest;
    this.timer = this.engine.clock.at(earliest, this.work);
  }

  private readonly work = (): void =>
    this.engine.turn(() => {
      const { clock } = this.engine;
      if (runSlice(clock, () => this.step())) {
        this.timer = clock.soon(this.work);
      } else {
        this.aimedAt = NO_DEADLINE;
        this.aim();
      }
    });

  /** Returns whether anything was due. */
  private step(): boolean {
    const { databases, now } = this.engine.keyspace;
    for (const [table, mirror] of this.mirrors) {
      if (mirror.earliestDeadline > now) continue;
      const db = databases.find((it) => it.table === table);
      const image = mirror.find(mirror.open(mirror.deadlines.first).key.copy()) as Entry;
      const next = db ? this.sweep(db, image) : NO_DEADLINE;
      if (next === NO_DEADLINE) mirror.remove(image);
      else mirror.setDeadline(image, next);
      if (mirror.size === 0) this.dropMirror(table);
      return true;
    }
    return false;
  }

  /** Returns when to go on. */
  private sweep(db: Database, { key }: Entry): number {
    const { expiry, hooks, now } = db.keyspace;
    const entry = db.table.find(key);
    if (entry?.typeCode !== STREAM.code) return NO_DEADLINE;
    if (expiry.mustWait(db, entry)) return now + DELAY_MS;
    if (hooks.beforeWrite.active) hooks.beforeWrite.emit(entry);
    const stream = STREAM.open(entry);
    const { ledger } = stream;
    if (ledger?.sweep()) return now;
    return ledger && ledger.roster.size > 0 ? this.nextSweepOf(stream, ledger) : NO_DEADLINE;
  }
}
