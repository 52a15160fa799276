import type { Slice } from '../../base/bytes/slice';
import { OUT_OF_MEMORY } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import { runUntil } from '../../base/time/slices';
import { Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Fields } from '../../engine/modules/declaration';
import type { Memory } from '../../memory/memory';
import type { Database } from '../../store/database';
import { Event } from '../../store/events';
import type { PinnedData } from '../../store/pinned-data';
import type { PubSubOffer } from '../offers/pubsub';
import type { Host } from './host';
import { needsMemory } from './needs-memory';
import { type Victim, VictimPicker } from './victims';

/** Steps between looks at the clock. */
const STEPS_PER_CHECK = 16;
/** As in Redis, writes go on up to this multiple of the limit while blessed keys stand in the way of eviction. */
const BLESSED_OVERSHOOT = 1.25;
const SUBSCRIBING = Flag.PubSub | Flag.DenyOom;
const POLICY_SETTINGS = [
  'maxmemory-policy',
  'maxmemory-samples',
  'lfu-log-factor',
  'lfu-decay-time',
] as const;

/** `later`: what should go next is a huge value that a snapshot has yet to save. */
type Outcome = 'freed' | 'later' | 'nothing';

/** How long eviction may hold up a command, on Redis's scale. */
function timeLimitMs(tenacity: number): number {
  if (tenacity <= 10) return 0.05 * tenacity;
  return tenacity < 100 ? 0.5 * 1.15 ** (tenacity - 10) : Infinity;
}

function noteChange({ table, keyspace }: Database, key: Slice): void {
  const entry = table.find(key);
  if (entry) entry.access = keyspace.access.fresh;
}

/** `maxmemory`: makes room before each command, and refuses those that need memory when it cannot. */
export class MemoryLimit {
  private readonly memory: Memory;
  private readonly pinned: PinnedData;
  private maxBytes = 0;
  private timeLimitMs = 0;
  private picker: VictimPicker | undefined;
  /** The verdict before the outermost command, which holds for all of a script's calls. */
  private isExhausted = false;
  /** Of the last step. */
  private outcome: Outcome = 'freed';
  private nextSlice: Timer | undefined;
  private evictedKeys = 0;
  /** When the limit was passed, in elapsed time, while it stays passed. */
  private exceededAt: number | undefined;
  private exceededMs = 0;

  constructor(
    private readonly engine: Host,
    private readonly pubsub: PubSubOffer,
  ) {
    const { config, dispatcher, keyspace } = engine;
    this.memory = keyspace.storage.memory;
    this.pinned = keyspace.pinned;
    config.watch('maxmemory', (bytes) => {
      this.maxBytes = bytes || Infinity;
      this.isExhausted = false;
      dispatcher.guards.toggle(Stage.Room, this.guard, bytes > 0);
      if (this.isOver) this.continueSoon();
      else this.noteRoom();
    });
    config.watch('maxmemory-eviction-tenacity', (tenacity) => {
      this.timeLimitMs = timeLimitMs(tenacity);
    });
    for (const name of POLICY_SETTINGS) config.watch(name, () => this.applyPolicy());
  }

  stop(): void {
    this.nextSlice?.cancel();
  }

  get stats(): Fields {
    return {
      evicted_keys: this.evictedKeys,
      total_eviction_exceeded_time: Math.floor(this.exceededMs + this.currentExceededMs),
      current_eviction_exceeded_time: Math.floor(this.currentExceededMs),
    };
  }

  resetStats(): void {
    this.evictedKeys = 0;
    this.exceededMs = 0;
    this.exceededAt = undefined;
  }

  private get isOver(): boolean {
    return this.memory.usedBytes - this.pinned.bytes > this.maxBytes;
  }

  private get mayOvershoot(): boolean {
    const { config, keyspace } = this.engine;
    return (
      this.memory.usedBytes - this.pinned.bytes <= this.maxBytes * BLESSED_OVERSHOOT &&
      config.get('maxmemory-policy') !== 'noeviction' &&
      keyspace.databases.some(({ table }) => table.blessedKeys > 0)
    );
  }

  private get currentExceededMs(): number {
    return this.exceededAt === undefined ? 0 : this.engine.clock.elapsedMs() - this.exceededAt;
  }

  private readonly guard: Guard = (client, command, args) => {
    // Nothing is evicted inside a script or a transaction, nor for a stream that brings its own deletions.
    if (this.engine.dispatcher.depth === 0) this.isExhausted = !client.isReplaying && !this.makeRoom();
    if (this.isExhausted && needsMemory(client, command, args)) throw OUT_OF_MEMORY;
    // Subscriptions have the limit to themselves: a cache is always full, and no subscriber should cost it a key.
    if (
      (command.flags & SUBSCRIBING) === SUBSCRIBING &&
      this.pubsub.subscriptionBytes + args.byteLength > this.maxBytes
    )
      throw OUT_OF_MEMORY;
  };

  private applyPolicy(): void {
    const { config, keyspace, random } = this.engine;
    const rules = {
      logFactor: config.get('lfu-log-factor'),
      decayMinutes: config.get('lfu-decay-time'),
      random,
    };
    const policy = config.get('maxmemory-policy');
    const byChanges = policy.endsWith('lrm');
    if (policy.endsWith('lfu')) keyspace.access.track(rules);
    else keyspace.access.track(byChanges ? 'changes' : 'uses');
    keyspace.hooks.changed.toggle(noteChange, byChanges);
    this.picker = undefined;
  }

  /** Returns false only if the limit is passed and nothing can go. Work that takes too long goes on later. */
  private makeRoom(): boolean {
    const { clock, keyspace } = this.engine;
    // Replicas, loading and paused writes hold expiry, and for the same reasons they neither evict nor refuse.
    if (this.isOver && !keyspace.expiry.isHeld && !this.isEnoughToFreeOne()) {
      const startedAt = clock.elapsedMs();
      this.exceededAt ??= startedAt;
      const isLate =
        this.outcome === 'freed' && runUntil(clock, startedAt + this.timeLimitMs, this.step, STEPS_PER_CHECK);
      if (this.outcome === 'nothing') return this.mayOvershoot;
      if (isLate || this.outcome === 'later') {
        this.continueSoon();
        return true;
      }
    }
    if (this.exceededAt !== undefined) this.noteRoom();
    return !(keyspace.expiry.isImporting && this.isOver);
  }

  private readonly step = (): boolean => {
    this.outcome = this.freeSomething();
    return this.outcome === 'freed' && this.isOver;
  };

  /** It usually is, which spares three looks at the clock. */
  private isEnoughToFreeOne(): boolean {
    return !this.step() && this.outcome === 'freed';
  }

  private noteRoom(): void {
    this.exceededMs += this.currentExceededMs;
    this.exceededAt = undefined;
  }

  private continueSoon(): void {
    const { engine } = this;
    this.nextSlice ??= engine.clock.soon(() => {
      this.nextSlice = undefined;
      engine.turn(() => this.makeRoom());
    });
  }

  /** What is deleted already goes first, then what has expired, and only then a live key. */
  private freeSomething(): Outcome {
    const { keyspace, config } = this.engine;
    if (keyspace.storage.reclaimer.step() || this.pinned.countMore()) return 'freed';
    if (keyspace.expiry.sweepNext() > 0) return 'freed';
    if (keyspace.expiry.isWaiting) return 'later';
    this.picker ??= new VictimPicker(
      keyspace,
      config.get('maxmemory-policy'),
      config.get('maxmemory-samples'),
    );
    const victim = this.picker.pick();
    if (!victim) return 'nothing';
    if (keyspace.expedite?.(victim.entry)) return 'later';
    this.evict(victim);
    return 'freed';
  }

  private evict({ db, entry }: Victim): void {
    const { keyspace, effects } = this.engine;
    const { hooks } = keyspace;
    keyspace.expiry.detachKey(entry);
    if (hooks.beforeWrite.active) hooks.beforeWrite.emit(entry);
    db.displace(entry);
    this.evictedKeys++;
    effects.emit(db, effects.deletion('lazyfree-lazy-eviction'), entry.key);
    db.changed(entry.key, Event.Evicted, 0);
    effects.endUnit();
  }
}
