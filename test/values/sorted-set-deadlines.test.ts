import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { SORTED_SET } from '../../src/types/zset/type';
import { Generator } from '../differential/generator';
import { Harness, SEEDS } from './harness';
import { failAllocations } from './shortage';

const nameOf = (number) => `m${number}`.padEnd([0, 0, 0, 0, 0, 20, 65, 300][number % 8], '.');

/** A set, and a map from its names to their scores and deadlines. */
class Pair extends Harness {
  model = new Map();

  constructor() {
    super(SORTED_SET);
    this.db.keyspace.expiry.isActive = false;
  }

  get set() {
    return this.db.read(this.key, SORTED_SET);
  }

  liveAt(time) {
    const live = [...this.model].filter(([, { deadline }]) => deadline > time);
    return live.sort(([a, x], [b, y]) => x.score - y.score || (a < b ? -1 : 1));
  }

  put(set, name, score, deadline) {
    const member = this.model.get(name) ?? { score, deadline: Infinity };
    if (!set.find(Slice.of(name))) set.add(Slice.of(name), score);
    else if (score !== set.score) set.rescore(Slice.of(name), score);
    this.model.set(name, Object.assign(member, { score }));
    try {
      set.setDeadline(Slice.of(name), deadline);
      member.deadline = deadline;
    } catch (error) {
      // It may have taken effect before a step that only spreads the deadlines out.
      if (set.deadlineOf(Slice.of(name)) === deadline) member.deadline = deadline;
      throw error;
    }
  }

  /** Each question goes to a new view, since a view answers in another way once it has done much work. */
  checkAt(time, g) {
    this.storage.dueThrough = time;
    const live = this.liveAt(time);
    const listed = [];
    this.set?.forEach(
      (name, score) => void listed.push([name.toString(), { score, deadline: this.set.deadlineOf(name) }]),
    );
    expect(listed).toEqual(live);
    for (let i = 0; i < 10 && live.length > 0; i++) {
      const rank = g.pick(0, live.length - 1, g.int(0, live.length - 1));
      const [name, { score }] = live[rank];
      const [found, sought] = [this.set, this.set];
      sought.seek(rank);
      expect([found.findLive(Slice.of(name)), found.rank, sought.name.toString()]).toEqual([
        true,
        rank,
        name,
      ]);
      expect(this.set.countBelowScore(score, false)).toBe(live.findIndex(([, it]) => it.score === score));
    }
    this.storage.dueThrough = -Infinity;
  }

  expire(time) {
    const { expiry } = this.db.keyspace;
    this.storage.dueThrough = time;
    while (expiry.sweepNext() > 0);
    this.storage.dueThrough = -Infinity;
    this.model = new Map(this.liveAt(time));
  }
}

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    [6, 0],
    [200, 0],
    [1500, 0],
    [900, 0.05],
  ])(
    'up to %i members with deadlines follow the model, with a share of %f of allocations failing',
    (size, failing) => {
      const g = new Generator(seed);
      const pair = new Pair();
      // The heap of deadlines takes its first slot before any allocation can fail.
      pair.edit((set) => pair.put(set, 'first', 0, 1));
      const shortage = failAllocations(pair.storage.memory, () => g.chance(failing));
      pair.storage.dueThrough = -Infinity;
      for (let now = 1; now <= 90; now++) {
        const isGrowing = now % 45 < 25;
        const deadline = () => (g.chance(now % 30 < 5 ? 1 : 0.2) ? Infinity : now + g.int(1, 20));
        pair.edit((set) => {
          for (let i = g.int(0, isGrowing ? size / 2 : 2); i >= 0; i--) {
            shortage.during(() => pair.put(set, nameOf(g.int(0, size - 1)), g.int(0, 300), deadline()));
          }
          const from = g.int(0, set.size);
          const to = Math.min(set.size, from + g.int(1, isGrowing ? 2 : size / 3));
          for (const [name] of pair.liveAt(0).slice(from, to)) pair.model.delete(name);
          if (from < to) set.deleteRange(from, to);
        });
        if (now % 5 === 0) pair.checkAt(now + g.int(0, 20), g);
        if (now % 20 === 0) pair.churn();
        pair.expire(now);
      }
      expect(shortage.failures > 0).toBe(failing > 0);
      pair.expectAllMemoryBack();
    },
  );
});

test.each([3, 2000])('a set of %i members gives back what its deadlines took', (size) => {
  const pair = new Pair();
  pair.storage.dueThrough = -Infinity;
  const retime = (deadline) =>
    pair.edit((set) => {
      for (let i = 0; i < size; i++) pair.put(set, `m${i}`, i, deadline);
    });
  retime(Infinity);
  const { bytes } = pair;
  retime(5);
  expect(pair.bytes).toBeGreaterThan(bytes + size * 10);
  retime(Infinity);
  expect(pair.bytes).toBeLessThanOrEqual(bytes + 32);
  expect(pair.db.table.memberDeadlines.size).toBe(0);
});
