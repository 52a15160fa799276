import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { CompactionPass } from '../../src/store/compaction-pass';
import { storeMembers } from '../../src/types/zset/commands/storing';
import { SortedSetEvent } from '../../src/types/zset/events';
import { Branch } from '../../src/types/zset/tree/branch';
import { At } from '../../src/types/zset/tree/nodes';
import { SORTED_SET } from '../../src/types/zset/type';
import { Generator } from '../differential/generator';
import { Harness, SEEDS } from './harness';

const byScoreThenName = ([a, aScore], [b, bScore]) =>
  aScore === bScore ? (a < b ? -1 : 1) : aScore - bScore;
const nameOf = (number) => `m${number}`.padEnd([0, 0, 0, 0, 0, 20, 64, 65, 300][number % 9], '.');
const shortNameOf = (number) => `m${number}`;

const SCORES = {
  'of every width': (g, step) =>
    g.pick(
      g.int(-130, 130),
      step > 20 && g.chance(0.05) ? g.pick(32_768, 2 ** 31, 0.5, -Infinity, Infinity) : 0,
    ) + g.int(0, step * 50),
  'often equal': (g) => g.int(0, 5),
  'all equal': () => 0,
};

/** A set, and a map that is told the same. */
class Pair extends Harness {
  model = new Map();

  constructor() {
    super(SORTED_SET);
  }

  get sorted() {
    return [...this.model].sort(byScoreThenName);
  }

  get set() {
    return this.db.read(this.key, SORTED_SET);
  }

  /** Names that differ only in their last character get the same hash. */
  withCollisions() {
    const { hasher } = this.storage;
    const hashAt = hasher.at.bind(hasher);
    hasher.at = (block, start, length) => hashAt(block, start, length - 1);
    return this;
  }

  put(set, name, score) {
    const isThere = set.find(Slice.of(name));
    if (isThere !== this.model.has(name)) expect.fail(`${name} is ${isThere ? 'still there' : 'lost'}`);
    if (!isThere) set.add(Slice.of(name), score);
    else if (set.score !== score) set.rescore(Slice.of(name), score);
    this.model.set(name, score);
  }

  putMany(count, memberAt) {
    this.edit((set) => {
      for (let i = 0; i < count; i++) this.put(set, ...memberAt(i));
    });
  }

  delete(set, name) {
    if (set.delete(Slice.of(name)) !== this.model.delete(name)) expect.fail(`Deleting ${name} went wrong`);
  }

  deleteRange(set, from, to) {
    for (const [name] of this.sorted.slice(from, to)) this.model.delete(name);
    set.deleteRange(from, to);
  }

  /** Builds the set anew, as ZRANGESTORE does. */
  rebuild() {
    const { model } = this;
    storeMembers(this.db, this.key, SortedSetEvent.Zrangestore, undefined, 0, (add) => {
      for (const [name, score] of model) add(Slice.of(name), score);
    });
  }

  /** Checks the branches against the leaves, and returns the tree's height and how many leaves it has. */
  inspect() {
    const { tree, leaf, size } = this.set;
    if (!tree) return { height: 0, leaves: 1 };
    const { nodes } = tree;
    let [leaves, indexed, highest] = [0, 0, -Infinity];
    const weigh = (id, height, bound) => {
      if (height === 0) {
        expect([tree.open(id), highest <= bound || leaves === 0, bound <= leaf.score]).toEqual([
          true,
          true,
          true,
        ]);
        for (leaves++; leaf.index < leaf.count; leaf.next()) indexed += tree.names.covers(leaf.hash);
        highest = leaf.scoreAt(leaf.count - 1);
        return leaf.count;
      }
      const branch = new Branch(nodes, id);
      for (let i = 0; i < branch.count; i++) {
        const child = branch.childAt(i);
        const weight = weigh(child, height - 1, i === 0 ? bound : branch.boundAt(i));
        expect([nodes.parentOf(child), nodes.positionOf(child), weight]).toEqual([id, i, branch.weightAt(i)]);
      }
      return branch.weightBefore(branch.count);
    };
    const height = nodes.read(At.Height);
    expect(weigh(nodes.read(At.Root), height, -Infinity)).toBe(size);
    expect(tree.names.hashes.size).toBe(indexed);
    return { height, leaves };
  }

  check(g) {
    const { set, sorted } = this;
    if (!set) return expect(sorted).toEqual([]);
    this.inspect();
    expect(listed((visit) => set.forEach(visit)).join()).toBe(sorted.join());
    expect(scanned(set, 7).sort(byScoreThenName).join()).toBe(sorted.join());
    for (let i = 0; i < 8; i++) {
      const rank = g.int(0, sorted.length - 1);
      const to = Math.min(sorted.length, rank + g.int(0, 200));
      const [name, score] = sorted[rank];
      expect([set.find(Slice.of(name)), set.rank, set.score]).toEqual([true, rank, score]);
      expect(set.countBelowScore(score, false)).toBe(sorted.findIndex((it) => it[1] === score));
      expect(set.countBelowScore(score, true)).toBe(sorted.findLastIndex((it) => it[1] === score) + 1);
      expect(listed((visit) => set.walk(rank, to, true, visit)).join()).toBe(
        sorted.slice(rank, to).reverse().join(),
      );
      if (sorted[0][1] !== sorted.at(-1)[1]) continue;
      const below = (text, orEqual) => set.countBelowName(Slice.of(text), orEqual);
      expect([below(name, false), below(name, true), below(`${name}\0`, false)]).toEqual([
        rank,
        rank + 1,
        rank + 1,
      ]);
    }
  }
}

function listed(visitAll) {
  const members = [];
  visitAll((name, score) => members.push([name.toString(), score]));
  return members;
}

function scanned(set, count) {
  const members = [];
  let cursor = 0;
  do {
    const page = listed((visit) => (cursor = set.scan(cursor, count, visit)));
    if (cursor !== 0 && page.length < count) expect.fail('A page is short');
    members.push(...page);
  } while (cursor !== 0);
  return members;
}

/** Grows and shrinks twice. `attempt` runs each write. */
function wander(pair, g, { size, scoreAt, names = nameOf, attempt = (write) => write() }) {
  const anyName = () => names(g.int(0, size - 1));
  for (let step = 1; step <= 120; step++) {
    pair.edit((set) => {
      const isGrowing = step % 60 < 35;
      for (let i = g.int(0, isGrowing ? size / 8 : 3); i >= 0; i--) {
        attempt(() => pair.put(set, anyName(), scoreAt(g, step)));
      }
      for (let i = g.int(0, isGrowing ? 3 : size / 4); i >= 0 && set.size > 1; i--)
        pair.delete(set, anyName());
      const from = g.int(0, set.size);
      if (from > 0 && g.chance(0.3))
        pair.deleteRange(set, from, Math.min(set.size, from + g.int(0, size / 10)));
    });
    if (step % 8 === 0) pair.check(g);
    if (step % 30 === 0) attempt(() => pair.churn());
    if (step % 45 === 20) attempt(() => pair.rebuild());
  }
  pair.expectAllMemoryBack();
}

describe.each(SEEDS)('seed %i', (seed) => {
  describe.each(Object.entries(SCORES))('with scores %s', (_, scoreAt) => {
    test.each([20, 400, 900, 4000])('a set of up to %i members follows the model', (size) => {
      wander(new Pair(), new Generator(seed), { size, scoreAt });
    });
  });

  const scoreAt = SCORES['of every width'];

  test('so does one with negative handles', () => {
    wander(new Pair().withNegativeHandles(), new Generator(seed), { size: 2000, scoreAt });
  });

  test.each([300, 2000])('and one of up to %i members whose hashes collide', (size) => {
    const options = { size, scoreAt: SCORES['often equal'], names: shortNameOf };
    wander(new Pair().withCollisions(), new Generator(seed), options);
  });

  test.each([400, 1200])('a set of up to %i members stays whole when memory runs out', (size) => {
    const g = new Generator(seed);
    const pair = new Pair();
    const { memory } = pair.storage;
    const allocate = memory.allocate.bind(memory);
    let [refusals, isShort] = [0, false];
    memory.allocate = (bytes) => {
      if (isShort && g.chance(0.2)) throw OUT_OF_MEMORY;
      return allocate(bytes);
    };
    const attempt = (write) => {
      try {
        write();
      } catch (error) {
        expect(error).toBe(OUT_OF_MEMORY);
        refusals++;
      }
    };
    const edit = pair.edit.bind(pair);
    pair.edit = (change) =>
      edit((set) => {
        isShort = true;
        change(set);
        isShort = false;
      });
    wander(pair, g, { size, scoreAt, attempt });
    expect(refusals).toBeGreaterThan(20);
  });

  test('a tall tree can be compacted while it changes, and then shrinks level by level', () => {
    const g = new Generator(seed);
    const pair = new Pair();
    const { memory } = pair.storage;
    const anyMember = () => [shortNameOf(g.int(0, 39_999)), g.int(0, 500)];
    pair.putMany(40_000, (i) => [shortNameOf(i), g.int(0, 500)]);
    expect(pair.inspect().height).toBe(3);
    memory.startDraining(Infinity, Infinity);
    for (const pass = new CompactionPass(pair.db.table); pass.step(); ) pair.putMany(50, anyMember);
    memory.stopDraining();
    pair.check(g);
    pair.churn();
    const heights = [];
    for (const kept of [8000, 1500, 200, 100]) {
      pair.edit((set) => {
        for (const name of [...pair.model.keys()].slice(kept)) pair.delete(set, name);
      });
      pair.check(g);
      heights.push(pair.inspect().height);
      expect(pair.inspect().leaves).toBeLessThan(2 + kept / 12);
    }
    expect(heights.slice(-2)).toEqual([1, 0]);
    pair.expectAllMemoryBack();
  });
});

test('a result that memory runs out for leaves nothing behind', () => {
  const pair = new Pair();
  const { memory } = pair.storage;
  const allocate = memory.allocate.bind(memory);
  for (let i = 0; i < 850; i++) pair.model.set(nameOf(i), i);
  for (let allowed = 0; !pair.set; allowed++) {
    let left = allowed;
    memory.allocate = (bytes) => {
      if (left-- === 0) throw OUT_OF_MEMORY;
      return allocate(bytes);
    };
    try {
      pair.rebuild();
    } catch (error) {
      expect([error, pair.usedBytes()]).toEqual([OUT_OF_MEMORY, pair.emptyBytes]);
    }
  }
  pair.check(new Generator(0));
});

test.each([
  ['ascending', 1, 60],
  ['descending', -1, 30],
])('members that arrive in %s order fill their leaves, and drain from either end', (_, step, perLeaf) => {
  const g = new Generator(0);
  const pair = new Pair();
  pair.putMany(9000, (i) => [shortNameOf(i), (i + 1) * step]);
  expect(9000 / pair.inspect().leaves).toBeGreaterThan(perLeaf);
  while (pair.model.size > 1400) {
    pair.edit((set) => {
      pair.deleteRange(set, 0, 700);
      pair.deleteRange(set, set.size - 700, set.size);
    });
    pair.check(g);
  }
  pair.edit((set) => pair.deleteRange(set, 0, set.size));
  expect(pair.usedBytes()).toBe(pair.emptyBytes);
});

test('a scan sees every member that stays, while scores and the form change', () => {
  const g = new Generator(0);
  const pair = new Pair();
  const sizes = [3000, 0, 200, 450, 550, 0, 700];
  const seen = new Set();
  pair.putMany(200, (i) => [`goes${i}`, i]);
  for (let cursor = 0, round = 0; round === 0 || cursor !== 0; round++) {
    pair.putMany(120, (i) => [`stays${i}`, g.int(0, 3000)]);
    cursor = pair.set.scan(cursor, 5, (name) => seen.add(name.toString()));
    pair.edit((set) => {
      for (const name of [...pair.model.keys()]) if (name.startsWith('goes')) pair.delete(set, name);
    });
    pair.putMany(sizes[round % sizes.length], (i) => [`goes${i}`, i]);
  }
  expect([...seen].filter((name) => name.startsWith('stays'))).toHaveLength(120);
});

test.each([8, 64, 1000])('with names of %i bytes, no member raises the bytes for each by half', (length) => {
  const pair = new Pair();
  for (let size = 1, last = Infinity; size <= 1500; size++) {
    pair.putMany(1, () => [String(size).padStart(length, '0'), 1000 + ((size * 7919) % 1500)]);
    expect(pair.bytes / size).toBeLessThan(last * 1.5);
    last = pair.bytes / size;
  }
});
