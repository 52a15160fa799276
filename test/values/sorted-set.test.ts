// The large sorted set against a sorted array. MAYFLY_SEEDS=50 tries more seeds than the usual run.

import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { CATALOG, createConfig } from '../../src/server';
import { Storage } from '../../src/store/entries/storage';
import * as nodes from '../../src/types/zset/node-layout';
import { NO_MEMBER } from '../../src/types/zset/score-store';
import { ScoreTable } from '../../src/types/zset/score-table';
import { Generator } from '../differential/generator';

const SEEDS = Array.from({ length: Number(process.env.MAYFLY_SEEDS ?? 1) }, (_, seed) => seed);

const newStorage = () =>
  new Storage(createConfig().live(CATALOG.limitNames), new ManualClock(0), new Random(1));
const byScoreThenName = ([a, aScore], [b, bScore]) => aScore - bScore || (a < b ? -1 : 1);

/** A table, and a map that is told the same. */
class Pair {
  model = new Map();

  constructor(storage = newStorage()) {
    this.storage = storage;
    this.table = new ScoreTable(storage);
  }

  get sorted() {
    return [...this.model].sort(byScoreThenName);
  }

  set(name, score) {
    if (this.model.get(name) === score) return;
    this.table.put(this.table.find(Slice.of(name)), Slice.of(name), score);
    this.model.set(name, score);
  }

  delete(name) {
    const found = this.table.find(Slice.of(name));
    if (found !== NO_MEMBER) this.table.remove(found, Slice.of(name));
    this.model.delete(name);
  }

  deleteRange(from, to) {
    for (const [name] of this.sorted.slice(from, to)) this.model.delete(name);
    this.table.removeRange(from, to);
  }

  list(from, to, reverse, table = this.table) {
    const members = [];
    table.walk(from, to, reverse, (name, score) => members.push([name.toString(), score]));
    return members;
  }

  /** Checks a node's branches against its children, and returns its first member, size, leaves and bytes. */
  inspect(node = this.table.tree.root, visit = (_node) => 0) {
    visit(node);
    const block = this.storage.memory.block(node);
    const [height, count] = [nodes.heightOf(block, node), nodes.countOf(block, node)];
    const memberAt = (item) => `${nodes.scoreOf(block, item)} ${nodes.recordOf(block, item)}`;
    const first = count > 0 ? memberAt(nodes.itemAt(node, height, 0)) : 'none';
    const bytes = this.storage.memory.capacity(node);
    if (height === 0) return { first, height, size: count, leaves: 1, bytes };
    const total = { first, height, size: 0, leaves: 0, bytes };
    for (let i = 0; i < count; i++) {
      const item = nodes.itemAt(node, height, i);
      const child = this.inspect(nodes.childOf(block, item), visit);
      const described = `${memberAt(item)} ${nodes.weightOf(block, item)} ${height - 1}`;
      expect(described).toBe(`${child.first} ${child.size} ${child.height}`);
      for (const figure of ['size', 'leaves', 'bytes']) total[figure] += child[figure];
    }
    return total;
  }

  /** The page of each record, then of each node. */
  pages() {
    const { memory } = this.storage;
    const handles = this.table.list();
    this.inspect(this.table.tree.root, (node) => handles.push(node));
    return handles.map((handle) => memory.block(handle));
  }

  check(g) {
    const { table, sorted } = this;
    expect(this.inspect()).toMatchObject({ size: sorted.length, bytes: table.tree.bytes });
    expect(this.list(0, table.size, false).join()).toBe(sorted.join());
    for (let i = 0; i < 5 && sorted.length > 0; i++) {
      const rank = g.int(0, sorted.length - 1);
      const to = Math.min(sorted.length, rank + g.int(0, 200));
      const [name, score] = sorted[rank];
      expect(table.rankAt(table.find(Slice.of(name)))).toBe(rank);
      expect(table.countBelowScore(score, false)).toBe(sorted.findIndex((it) => it[1] === score));
      expect(table.countBelowScore(score, true)).toBe(sorted.findLastIndex((it) => it[1] === score) + 1);
      expect(this.list(rank, to, true).join()).toBe(sorted.slice(rank, to).reverse().join());
    }
  }

  expectAllMemoryBack() {
    expect(this.table.bytes).toBe(this.storage.memory.usedBytes);
    while (!this.table.dismantle(50));
    expect(this.storage.memory.usedBytes).toBe(0);
  }
}

describe.each(SEEDS)('a large sorted set, seed %i', (seed) => {
  test.each([
    ['distinct', 1e6],
    ['often equal', 5],
  ])('follows the model while it grows and shrinks, with %s scores', (_, scores) => {
    const g = new Generator(seed, 9000);
    const pair = new Pair();
    let tallest = 0;
    for (const addedShare of [1, 1, 1, 0.9, 0.5, 0.1, 0, 0, 0, 0, 0.7]) {
      for (let i = 0; i < 2500; i++) {
        if (g.chance(addedShare)) pair.set(g.member(), g.int(0, scores) / 4);
        else pair.delete(g.member());
      }
      const from = g.int(0, pair.table.size - 1);
      pair.deleteRange(from, Math.min(pair.table.size, from + g.int(1, 400)));
      pair.check(g);
      const { leaves, height } = pair.inspect();
      expect(leaves).toBeLessThan(2 + pair.table.size / 16);
      tallest = Math.max(tallest, height);
    }
    expect(tallest).toBe(2);
    pair.expectAllMemoryBack();
  });

  test('can be compacted while it changes', () => {
    const g = new Generator(seed, 12_000);
    const pair = new Pair();
    const { memory } = pair.storage;
    for (let i = 0; i < 12_000; i++) pair.set(`m${i}`, g.int(0, 50));
    for (let i = 0; i < 12_000; i++) if (g.chance(0.85)) pair.delete(`m${i}`);
    const oldPages = new Set(pair.pages());
    memory.startDraining(1, Infinity);
    let cursor = 0;
    do {
      cursor = pair.table.compact(cursor);
      pair.set(g.member(), g.int(0, 50));
      pair.delete(g.member());
    } while (cursor !== 0);
    memory.stopDraining();
    // Slots in the few pages that were full have no reason to move.
    const unmoved = (pages) => pages.filter((page) => oldPages.has(page)).length / pages.length;
    expect(unmoved(pair.pages().slice(0, pair.table.size))).toBeLessThan(0.2);
    expect(unmoved(pair.pages().slice(pair.table.size))).toBeLessThan(0.2);
    pair.check(g);
    pair.expectAllMemoryBack();
  });

  test('stays whole when memory runs out', () => {
    const g = new Generator(seed, 6000);
    const pair = new Pair();
    const { memory } = pair.storage;
    const allocate = memory.allocate.bind(memory);
    memory.allocate = (bytes) => {
      if (bytes === nodes.nodeBytes(0) && g.chance(0.5)) throw OUT_OF_MEMORY;
      return allocate(bytes);
    };
    let refusals = 0;
    for (let i = 0; i < 8000; i++) {
      try {
        pair.set(g.member(), g.int(0, 1e6));
      } catch (error) {
        expect(error).toBe(OUT_OF_MEMORY);
        refusals++;
      }
    }
    expect(refusals).toBeGreaterThan(20);
    pair.check(g);
    pair.expectAllMemoryBack();
  });
});

test.each([
  ['ascending', 1],
  ['descending', -1],
])('members that arrive in %s order leave full leaves, and drain from either end', (_, step) => {
  const g = new Generator(0);
  const pair = new Pair();
  for (let i = 1; i <= 8000; i++) pair.set(`m${i}`, i * step);
  pair.check(g);
  expect(8000 / pair.inspect().leaves).toBeGreaterThan(nodes.capacityOf(0) * 0.95);
  while (pair.table.size > 1400) {
    pair.deleteRange(0, 700);
    pair.deleteRange(pair.table.size - 700, pair.table.size);
    pair.check(g);
  }
  pair.deleteRange(0, pair.table.size);
  expect(pair.inspect()).toMatchObject({ height: 0, size: 0 });
  pair.expectAllMemoryBack();
});

test('a clone shares nothing with its source', () => {
  const pair = new Pair();
  for (let i = 0; i < 500; i++) pair.set(`m${i}`, i % 7);
  const { sorted } = pair;
  const clone = pair.table.clone();
  pair.deleteRange(0, 400);
  expect(pair.list(0, clone.size, false, clone)).toEqual(sorted);
  while (!clone.dismantle(50));
  pair.check(new Generator(0));
  pair.expectAllMemoryBack();
});
