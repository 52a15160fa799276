// For testing a type against a model, without a server. MAYFLY_SEEDS=50 tries more seeds than the usual run.

import { expect } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { ARENA_BYTES, MAX_ARENAS } from '../../src/memory/handle';
import { CATALOG, createConfig } from '../../src/server';
import { CompactionPass } from '../../src/store/compaction-pass';
import { Storage } from '../../src/store/entries/storage';
import { ValueTypes } from '../../src/store/entries/value-type';
import { Keyspace } from '../../src/store/keyspace';
import { StringEvent } from '../../src/types/string/events';

export const SEEDS = Array.from({ length: Number(process.env.MAYFLY_SEEDS ?? 1) }, (_, seed) => seed);

export function contentOf(collection) {
  const content = [];
  collection.forEach((element) => {
    content.push(element.toString());
  });
  return content;
}

/** Holds one value, and checks what any type promises about memory. */
export class Harness {
  key = Slice.of('key');

  constructor(type, settings = {}) {
    const config = createConfig();
    config.update(Object.entries(settings).map(([name, value]) => [name, String(value)]));
    this.type = type;
    this.clock = new ManualClock(0);
    this.storage = new Storage(config.live(CATALOG.limitNames), this.clock, new Random(1));
    const types = new ValueTypes([...new Set([...CATALOG.types, type])]);
    this.db = new Keyspace(this.storage, types, this.clock, 1).database(0);
    this.emptyBytes = this.usedBytes();
  }

  /** Uses up the arena numbers that give positive handles, with no memory behind them. */
  withNegativeHandles() {
    const { source } = this.storage.memory;
    while (source.blocks.length < MAX_ARENAS / 2) {
      source.blocks.push(source.blocks[0]);
      source.wordViews.push(source.wordViews[0]);
    }
    expect(this.storage.memory.allocate(ARENA_BYTES / 2)).toBeLessThan(0);
    this.emptyBytes = this.usedBytes();
    return this;
  }

  usedBytes() {
    while (this.storage.reclaimer.step());
    return this.storage.memory.usedBytes - this.db.table.memberDeadlines.bytes;
  }

  /** Of the key and its value. */
  get bytes() {
    return this.db.table.bytesOf(this.db.table.find(this.key));
  }

  edit(change) {
    const value = this.db.writeOrCreate(this.key, this.type);
    change(value);
    this.db.changed(value, StringEvent.Set);
  }

  /** Moves every slot of the value and goes on with a copy of it, so that faults in either show. */
  churn() {
    const { db } = this;
    const { memory } = this.storage;
    if (!db.writeAny(this.key)) return;
    const held = this.usedBytes() - this.emptyBytes;
    expect(this.bytes).toBeGreaterThanOrEqual(held);
    expect(this.bytes).toBeLessThan(held * 1.2 + 4096);
    memory.startDraining(Infinity, Infinity);
    for (const pass = new CompactionPass(db.table); pass.step(); );
    memory.stopDraining();
    memory.trim();
    const copyKey = Slice.of(this.key.toString() === 'key' ? 'copy' : 'key');
    db.addCopy(db.writeAny(this.key), copyKey);
    db.delete(this.key);
    this.key = copyKey;
  }

  expectAllMemoryBack() {
    this.db.delete(this.key);
    expect(this.usedBytes()).toBe(this.emptyBytes);
    this.storage.reclaimer.stop();
  }
}
