// Chooses which key to evict.
//
// LRU, LRM and LFU are approximate, as in Redis: a few keys for each eviction are sampled into a pool of the best seen
// so far. The samples for many evictions are taken together, so that their cache misses overlap. A pooled key may
// be deleted, moved or used before its turn, so it is looked up and scored again then.

import { NO_DEADLINE } from '../../memory/deadline-heap';
import { type Handle, NULL } from '../../memory/memory';
import { MAX_FREQUENCY } from '../../store/access-tracker';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import { tableOf } from '../../store/key-table';
import type { Keyspace } from '../../store/keyspace';
import { isHidden } from '../../store/traversal';
import type { EvictionPolicy } from './settings';

const POOL_SIZE = 48;
/** The most evictions that one round of samples serves, and the keys that a database needs for each of them. */
const MAX_BATCH = 32;
const KEYS_PER_BATCHED = 128;
const MAX_TRIES = 8;
/** How many keys that must stay are passed over in one search. */
const MAX_PASSED = 128;

export interface Victim {
  readonly db: Database;
  /** Its key is a slice of its own slot. */
  readonly entry: Entry;
}

interface Candidate {
  readonly db: Database;
  readonly handle: Handle;
  /** Of its key: the index tells by it whether the handle is still an entry's. */
  readonly hash: number;
  /** The higher, the sooner it should go. */
  readonly score: number;
}

export class VictimPicker {
  /** The best is first. Those before `taken` have had their turn. */
  private readonly pool: Candidate[] = [];
  private taken = 0;
  private readonly onlyTimed: boolean;
  private readonly isRandom: boolean;
  /** Where each database's samples go on from: going round the index looks at keys more evenly than random picks. */
  private readonly cursors = new Map<Database, number>();
  /** Evictions left until the next round of samples. */
  private paidFor = 0;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly policy: EvictionPolicy,
    private readonly samples: number,
  ) {
    this.onlyTimed = policy.startsWith('volatile');
    this.isRandom = policy.endsWith('random');
  }

  /** Undefined if the policy allows no key to go, or if so many are blessed that a short search has found none. */
  pick(): Victim | undefined {
    if (this.policy === 'noeviction') return undefined;
    const soonest = this.policy === 'volatile-ttl' && this.soonestToExpire();
    if (soonest) return soonest;
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const db = this.randomDatabase();
      if (!db) return undefined;
      const victim = this.isRandom ? this.anyOf(db) : this.bestOf(db);
      if (victim) return victim;
    }
    // Nearly all that is left must stay.
    return this.onlyTimed ? this.soonestToExpire() : this.search();
  }

  private mayTake(db: Database, entry: Entry): boolean {
    const { table } = db;
    if (this.onlyTimed && table.deadlineOf(entry) === NO_DEADLINE) return false;
    return !table.isBlessed(entry) && !this.keyspace.isSpared?.(entry) && !isHidden(db, entry);
  }

  private soonestToExpire(): Victim | undefined {
    let victim: Victim | undefined;
    for (const db of this.keyspace.databases) {
      const { table } = db;
      if (table.timedKeys === 0) continue;
      let passed = 0;
      const handle = table.deadlines.firstWhere(
        (member) => this.mayTake(db, table.open(member)) || ++passed > MAX_PASSED,
      );
      if (handle === NULL) continue;
      const entry = table.open(handle);
      if (passed > MAX_PASSED) return undefined;
      if (!victim || table.deadlineOf(entry) < victim.db.table.deadlineOf(victim.entry))
        victim = { db, entry };
    }
    return victim;
  }

  private search(): Victim | undefined {
    for (const db of this.keyspace.databases) {
      const entries = this.sample(db, MAX_PASSED).map((handle) => db.table.open(handle));
      const entry = entries.find((it) => this.mayTake(db, it));
      if (entry) return { db, entry };
    }
    return undefined;
  }

  private anyOf(db: Database): Victim | undefined {
    const entry = db.table.open(this.randomHandle(db));
    return this.mayTake(db, entry) ? { db, entry } : undefined;
  }

  private bestOf(db: Database): Victim | undefined {
    if (this.paidFor === 0 || this.taken === this.pool.length) {
      this.paidFor = Math.min(MAX_BATCH, Math.ceil(this.countIn(db) / KEYS_PER_BATCHED));
      this.pool.splice(0, this.taken);
      this.taken = 0;
      for (const handle of this.sample(db, this.paidFor * this.samples))
        this.offer(db, db.table.open(handle));
      this.prefetchBest();
    }
    this.paidFor--;
    return this.takeBest();
  }

  /** About `count` entries, already in the CPU's cache. */
  private sample(db: Database, count: number): Handle[] {
    const handles: Handle[] = [];
    if (this.onlyTimed) {
      while (handles.length < count) handles.push(this.randomHandle(db));
      this.keyspace.storage.memory.touch(handles, count);
    } else {
      const visit = (handle: Handle): void => void handles.push(handle);
      this.cursors.set(db, db.table.index.scan(this.cursors.get(db) ?? 0, count, visit));
    }
    return handles;
  }

  private countIn({ table }: Database): number {
    return this.onlyTimed ? table.timedKeys : table.size - table.blessedKeys;
  }

  /** In proportion to the keys that each could give. */
  private randomDatabase(): Database | undefined {
    let chosen: Database | undefined;
    let total = 0;
    for (const db of this.keyspace.databases) {
      const count = this.countIn(db);
      total += count;
      if (count > 0 && (!chosen || this.keyspace.storage.random.below(total) < count)) chosen = db;
    }
    return chosen;
  }

  private randomHandle({ table }: Database): Handle {
    const { random } = table.storage;
    return this.onlyTimed ? table.deadlines.nth(random.below(table.timedKeys)) : table.index.random(random);
  }

  private scoreOf(entry: Entry): number {
    if (this.policy === 'volatile-ttl') return -tableOf(entry).deadlineOf(entry);
    const { access } = this.keyspace;
    return access.tracksFrequency ? MAX_FREQUENCY - access.frequency(entry) : access.idleSeconds(entry);
  }

  private offer(db: Database, entry: Entry): void {
    const { pool } = this;
    const score = this.scoreOf(entry);
    if (pool.length === POOL_SIZE && score <= pool[POOL_SIZE - 1].score) return;
    if (db.table.isBlessed(entry)) return;
    const candidate = { db, handle: entry.handle, hash: entry.storage.hasher.of(entry.key), score };
    let at = Math.min(pool.length, POOL_SIZE - 1);
    for (; at > 0 && pool[at - 1].score < score; at--) pool[at] = pool[at - 1];
    pool[at] = candidate;
  }

  /** Gets what removing the next victims will read into the CPU's cache. */
  private prefetchBest(): void {
    const { prefetcher } = this.keyspace.storage;
    for (const { db, handle, hash } of this.pool.slice(0, this.paidFor)) {
      const { table } = db;
      if (table.index.has(hash, handle) && table.open(handle).isTimed)
        table.deadlines.prefetch(handle, prefetcher);
    }
    prefetcher.run();
  }

  private takeBest(): Victim | undefined {
    while (this.taken < this.pool.length) {
      const { db, hash, handle, score } = this.pool[this.taken++];
      if (!db.table.index.has(hash, handle)) continue;
      const entry = db.table.open(handle);
      if (this.mayTake(db, entry) && this.scoreOf(entry) >= score) return { db, entry };
    }
    return undefined;
  }
}
