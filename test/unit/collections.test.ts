// Lists and sets against plain arrays and Sets. MAYFLY_SEEDS=50 tries more seeds than the usual run.

import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/manual-clock';
import { Random } from '../../src/base/random';
import { Slice } from '../../src/base/slice';
import { Config } from '../../src/config/config';
import { Event } from '../../src/keyspace/events';
import { Keyspace } from '../../src/keyspace/keyspace';
import { Form } from '../../src/values/entry-layout';
import { End, LIST } from '../../src/values/list/list';
import { SET } from '../../src/values/set/set';
import { Storage } from '../../src/values/storage';
import { Generator } from '../differential/generator';

const SEEDS = Array.from({ length: Number(process.env.MAYFLY_SEEDS ?? 1) }, (_, seed) => seed);

function contentOf(collection) {
  const content = [];
  collection.forEach((element) => {
    content.push(element.toString());
  });
  return content;
}

/** Holds one collection, and checks what any collection promises about memory. */
class Harness {
  key = Slice.of('key');

  constructor(type, settings) {
    const [config, clock] = [new Config(), new ManualClock(0)];
    config.update(Object.entries(settings).map(([name, value]) => [name, String(value)]));
    this.type = type;
    this.storage = new Storage(config, clock, new Random(1));
    this.db = new Keyspace(this.storage, clock, 1).database(0);
    this.emptyBytes = this.usedBytes();
  }

  usedBytes() {
    while (this.storage.reclaimer.step());
    return this.storage.memory.usedBytes;
  }

  edit(change) {
    const collection = this.db.writeOrCreate(this.key, this.type);
    change(collection);
    this.db.edited(collection, Event.Set);
  }

  /** Compacts the value and goes on with a copy of it, so that faults in either show. */
  churn() {
    const entry = this.db.writeAny(this.key);
    if (!entry) return;
    const { memory } = this.storage;
    const held = this.usedBytes() - this.emptyBytes;
    expect(entry.bytes).toBeGreaterThanOrEqual(held);
    expect(entry.bytes).toBeLessThan(held * 1.2 + 4096);
    memory.startDraining(1, Infinity);
    if (entry.form === Form.Large)
      for (let at = entry.large.compact(0); at !== 0; ) at = entry.large.compact(at);
    memory.stopDraining();
    const copyKey = Slice.of(this.key.toString() === 'key' ? 'copy' : 'key');
    this.db.addCopy(entry, copyKey);
    this.db.delete(this.key);
    this.key = copyKey;
  }

  expectAllMemoryBack() {
    this.db.delete(this.key);
    expect(this.usedBytes()).toBe(this.emptyBytes);
    this.storage.reclaimer.stop();
  }
}

function listElement(g) {
  if (g.chance(0.002)) return 'h'.repeat(g.pick(5000, 65_535, 65_536));
  const digits = '01234567890123456789012'.slice(g.int(0, 2), g.int(2, 23));
  return g.pick('same', 'same', '42', digits, 'x'.repeat(g.pick(0, 1, 30, 231, 232, 300)));
}

const LIST_EDITS = [
  (g, list, model) => {
    const end = g.pick(End.Head, End.Tail);
    for (const element of g.some(1, g.pick(3, 3, 300), () => listElement(g))) {
      list.push(end, Slice.of(element));
      model.splice(end === End.Head ? 0 : model.length, 0, element);
    }
  },
  (g, list, model) => {
    const index = g.int(0, model.length);
    for (const element of g.some(1, g.pick(1, 60), () => listElement(g))) {
      list.insert(index, Slice.of(element));
      model.splice(index, 0, element);
    }
  },
  (g, list, model) => {
    const [end, count] = [g.pick(End.Head, End.Tail), g.int(0, g.chance(0.15) ? model.length : 0) || 1];
    if (count > model.length) return;
    const seen = [];
    const see = (element) => seen.push(element.toString());
    if (g.chance(0.5)) {
      for (let i = 0; i < count; i++) {
        see(list.peek(end));
        list.pop(end);
      }
    } else {
      list.forEachFrom(end, count, see);
      list.drop(end, count);
    }
    const expected = end === End.Head ? model.splice(0, count) : model.splice(-count).reverse();
    expect(seen.join()).toBe(expected.join());
  },
  (g, list, model) => {
    if (model.length === 0) return;
    const index = g.int(0, model.length - 1);
    expect(list.at(index).toString()).toBe(model[index]);
    model[index] = listElement(g);
    list.set(index, Slice.of(model[index]));
  },
  (g, list, model) => {
    if (model.length === 0) return;
    list.rotate(End.Tail, End.Head);
    expect(list.peek(End.Head).toString()).toBe(model.at(-1));
    model.unshift(model.pop());
    const [element, end, limit] = [listElement(g), g.pick(End.Head, End.Tail), g.pick(1, 16, 17, Infinity)];
    const indexes = model.flatMap((it, index) => (it === element ? [index] : []));
    const removed = (end === End.Head ? indexes : indexes.reverse()).slice(0, limit);
    expect(list.removeEqual(Slice.of(element), end, limit)).toBe(removed.length);
    for (const index of removed.sort((a, b) => b - a)) model.splice(index, 1);
  },
];

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([-2, -5, 1, 5])('a list behaves as an array, with list-max-listpack-size %i', (size) => {
    const g = new Generator(seed * 16 + size);
    const harness = new Harness(LIST, { 'list-max-listpack-size': size });
    const model = [];
    for (let step = 1; step <= 800; step++) {
      harness.edit((list) => {
        g.pick(...LIST_EDITS)(g, list, model);
        expect(list.size).toBe(model.length);
        if (step % 20 === 0) expect(contentOf(list).join() === model.join(), `step ${step}`).toBe(true);
      });
      if (step % 100 === 0) harness.churn();
    }
    harness.expectAllMemoryBack();
  });

  test.each([
    [
      'integers of every width',
      (g) => String(BigInt(g.int(-99, 99)) << BigInt(g.pick(0, 0, 10, 30, 46, 56))),
    ],
    ['a few names', (g) => g.pick(`m${g.int(0, 60)}`, String(g.int(0, 60)))],
    ['many names', (g) => 'm'.repeat(g.pick(1, 1, 200)) + g.int(0, 5000)],
  ])('a set of %s behaves as a Set', (_, member) => {
    const g = new Generator(seed);
    const harness = new Harness(SET, {});
    const model = new Set();
    for (let step = 1; step <= 200; step++) {
      harness.edit((set) => {
        for (const name of g.some(0, step < 120 ? 30 : 2, () => member(g))) {
          expect(set.add(Slice.of(name))).toBe(!model.has(name));
          model.add(name);
        }
        for (const name of g.some(0, 5, () => member(g)))
          expect(set.delete(Slice.of(name))).toBe(model.delete(name));
        for (let left = Math.min(model.size, g.int(0, step < 120 ? 4 : 40)); left > 0; left--) {
          set.pop((name) => expect(model.delete(name.toString())).toBe(true));
        }
        if (step % 20 === 0) expect(contentOf(set).sort()).toEqual([...model].sort());
      });
      if (step % 50 === 0) harness.churn();
    }
    harness.expectAllMemoryBack();
  });
});

test('a list gives memory back as scattered elements go', () => {
  const harness = new Harness(LIST, {});
  const filler = Slice.of('f'.repeat(100));
  harness.edit((list) => {
    for (let i = 0; i < 20_000; i++) list.append(i % 50 === 0 ? Slice.of('kept'.repeat(25)) : filler);
    expect(list.entry.bytes).toBeLessThan(20_000 * 104);
    while (list.removeEqual(filler, End.Head, 16) > 0);
    expect(list.entry.bytes).toBeLessThan(400 * 104 * 3);
  });
  harness.expectAllMemoryBack();
});
