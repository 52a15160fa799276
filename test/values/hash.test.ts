import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { sampleMembers } from '../../src/store/members/sampling';
import { HASH } from '../../src/types/hash/type';
import { Generator } from '../differential/generator';
import { Harness, SEEDS } from './harness';

const textOf = (g, number) => String(number).padEnd(g.pick(0, 0, 0, 20, 100, 254, 255, 700), '.');

function listed(visitAll) {
  const fields = [];
  visitAll((name, value, deadline) => fields.push([name.toString(), [value.toString(), deadline]]));
  return fields;
}

function scanAll(hash, visit) {
  let cursor = 0;
  do cursor = hash.scan(cursor, 7, visit);
  while (cursor !== 0);
}

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    [20, false],
    [300, false],
    [5000, false],
    [5000, true],
  ])(
    'a hash of up to %i fields behaves as a Map with deadlines (negative handles: %s)',
    (size, isNegative) => {
      const g = new Generator(seed);
      const harness = isNegative ? new Harness(HASH).withNegativeHandles() : new Harness(HASH);
      const names = Array.from({ length: size }, (_, i) => textOf(g, i));
      const model = new Map();
      const deadline = () => (g.chance(0.5) ? Infinity : g.int(1, 1000));
      for (let step = 1; step <= 300; step++) {
        harness.edit((hash) => {
          const isGrowing = step % 150 < 100;
          for (let i = g.int(0, isGrowing ? size / 20 : 1); i >= 0; i--) {
            const [name, field] = [names[g.int(0, size - 1)], [textOf(g, step), deadline()]];
            expect(hash.set(Slice.of(name), Slice.of(field[0]), field[1])).toBe(!model.has(name));
            model.set(name, field);
          }
          for (let i = g.int(0, isGrowing ? 2 : size / 5); i >= 0; i--) {
            const name = names[g.int(0, size - 1)];
            if (!model.has(name) || g.chance(0.7))
              expect(hash.delete(Slice.of(name))).toBe(model.delete(name));
            else {
              model.get(name)[1] = deadline();
              hash.setDeadline(Slice.of(name), model.get(name)[1]);
            }
          }
          expect(harness.db.table.memberDeadlineOf(hash.entry)).toBe(
            Math.min(...[...model.values()].map((it) => it[1])),
          );
          if (step % 25 === 0) checkAtSomeTime(hash, model, g.int(0, 1100));
        });
        if (step % 60 === 0) harness.churn();
      }
      harness.expectAllMemoryBack();
    },
  );
});

function checkAtSomeTime(hash, model, time) {
  const { storage } = hash.entry;
  const live = [...model].filter(([, [, deadline]]) => deadline > time).sort();
  storage.dueThrough = time;
  expect([hash.size, hash.liveSize, hash.hasLive]).toEqual([model.size, live.length, live.length > 0]);
  expect(listed((visit) => hash.forEach(visit)).sort()).toEqual(live);
  expect(listed((visit) => scanAll(hash, visit)).sort()).toEqual(live);
  if (live.length > 0) expect(listed((visit) => sampleMembers(hash, model.size, visit)).sort()).toEqual(live);
  for (let last = 0, due = hash.dueMember(); due && due.deadline < 50; due = hash.dueMember()) {
    expect(due.deadline).toBeGreaterThanOrEqual(last);
    expect(model.delete(due.name.toString())).toBe(true);
    last = due.deadline;
    hash.removeDue(due);
  }
  storage.dueThrough = 0;
}

test('a scan sees every field that stays, while the hash grows and shrinks', () => {
  const harness = new Harness(HASH);
  const fill = (hash, prefix, count) => {
    for (let i = 0; i < count; i++) hash.set(Slice.of(`${prefix}${i}`), Slice.of('v'));
  };
  harness.edit((hash) => {
    fill(hash, 'stays', 1000);
    const seen = new Set();
    for (let cursor = 0, round = 0; round === 0 || cursor !== 0; round++) {
      cursor = hash.scan(cursor, 10, (name) => seen.add(name.toString()));
      if (round % 10 === 0) fill(hash, 'goes', 4000);
      if (round % 10 === 5) for (let i = 0; i < 4000; i++) hash.delete(Slice.of(`goes${i}`));
    }
    expect([...seen].filter((name) => name.startsWith('stays'))).toHaveLength(1000);
  });
});

test('fields that come and go in scan order do not pile up in one bucket', () => {
  // With the same seed, both have the same salt, which is the worst case.
  const [source, target] = [new Harness(HASH), new Harness(HASH)];
  const value = Slice.of('v'.repeat(250));
  const fullest = ({ directory }) =>
    Math.max(...Array.from({ length: directory.bucketCount }, (_, i) => directory.open(i).valueLength));
  source.edit((from) => {
    for (let i = 0; i < 50_000; i++) from.set(Slice.of(`f${i}`), value);
    target.edit((to) => {
      for (let cursor = 0, round = 1; round === 1 || cursor !== 0; round++) {
        const names = listed((visit) => (cursor = from.scan(cursor, 100, visit))).map(([name]) =>
          Slice.of(name),
        );
        for (const name of names) {
          to.set(name, value);
          from.delete(name);
        }
        if (round % 10 === 0) expect(Math.max(fullest(from), fullest(to))).toBeLessThan(32_768);
      }
    });
  });
});

test('each field of a large hash is drawn about as often', () => {
  new Harness(HASH).edit((hash) => {
    for (let i = 0; i < 700; i++) hash.set(Slice.of(String(i)), Slice.of('v'));
    const counts = new Array(700).fill(0);
    sampleMembers(hash, -280_000, (name) => counts[name.toString()]++);
    expect([Math.min(...counts) > 310, Math.max(...counts) < 490]).toEqual([true, true]);
  });
});
