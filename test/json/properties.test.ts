import { expect, test, vi } from 'vitest';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { CompactionPass } from '../../src/store/compaction-pass';
import { range } from '../persistence/support';
import { between } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly } from '../support/servers';
import { SEEDS } from '../values/harness';
import { asBytes, assign, childrenOf, descendantsOf, merged, print, remove, Values, valueAt } from './model';

const isNumber = (value) => typeof value === 'bigint' || typeof value === 'number';
const spellKey = (key) => (typeof key === 'number' ? `[${key}]` : `[${print(key)}]`);
const depthOf = (match) => (match.parent ? 1 + depthOf(match.parent) : 0);

/** Makes commands for one document, and does to a model what they should do. */
class Session extends Values {
  top = { holder: [null], key: 0 };

  /** Goes down at random, and perhaps takes one step with many matches. */
  path() {
    let [text, match] = ['$', this.top];
    while (this.random.below(text === '$' ? 12 : 3) > 0 && childrenOf(match).length > 0) {
      match = this.pick(childrenOf(match));
      text += spellKey(match.key);
    }
    const children = childrenOf(match);
    const elements = Array.isArray(valueAt(match)) ? children : [];
    const [from, count] = [this.random.below(children.length + 1), this.random.below(300)];
    const [step, matches] = this.pick([
      ...Array(5).fill(() => ['', [match]]),
      () => ['.*', children],
      () => [`[${from}:${from + count}:2]`, elements.slice(from, from + count).filter((_, i) => i % 2 === 0)],
      () => ['..k1', descendantsOf(match).flatMap((it) => childrenOf(it).filter(({ key }) => key === 'k1'))],
      () => ['[?(@>900)]', children.filter((it) => isNumber(valueAt(it)) && valueAt(it) > 900)],
    ])();
    return { text: text + step, matches };
  }

  argument(matches) {
    return this.value(matches.length > 3 ? 1 : this.pick([1, 1, 1, 5, 30, 200]));
  }

  /** Deepest first, so that no change is to something that another has taken out. */
  updating(matches, appliesTo, change) {
    const results = new Map();
    for (const match of matches.toSorted((a, b) => depthOf(b) - depthOf(a)))
      results.set(match, appliesTo(valueAt(match)) ? change(valueAt(match), match) : null);
    return matches.map((match) => results.get(match));
  }

  /** Its words after the key and the path, and a function that applies it and gives its reply. */
  command(matches) {
    const { random } = this;
    const value = this.argument(matches);
    const onArrays = (change) => () => this.updating(matches, Array.isArray, change);
    const index = random.below(400) - 200;
    return this.pick([
      ['JSON.GET', [], () => print(matches.map(valueAt))],
      ['JSON.OBJLEN', [], () => matches.map((it) => valueAt(it)?.size ?? null)],
      [
        'JSON.SET',
        [print(value), 'XX'],
        () => {
          for (const match of matches) assign(match, structuredClone(value));
          return matches.length > 0 ? 'OK' : null;
        },
      ],
      ['JSON.ARRAPPEND', [print(value), 7], onArrays((array) => array.push(structuredClone(value), 7n))],
      ['JSON.ARRINSERT', [0, print(value)], onArrays((array) => array.unshift(structuredClone(value)))],
      [
        'JSON.ARRPOP',
        [index],
        onArrays((array) => array.splice(Math.min(index, array.length - 1), 1).map(print)[0] ?? null),
      ],
      [
        'JSON.ARRTRIM',
        [Math.abs(index) % 150, -1 - (Math.abs(index) % 70)],
        onArrays((array) => {
          array.splice(Math.max(1, array.length - (Math.abs(index) % 70)));
          array.splice(0, Math.abs(index) % 150);
          return array.length;
        }),
      ],
      [
        'JSON.STRAPPEND',
        [print('é\n'.repeat(Math.abs(index)))],
        () =>
          this.updating(
            matches,
            (it) => typeof it === 'string',
            (string, match) => {
              assign(match, string + 'é\n'.repeat(Math.abs(index)));
              return asBytes(valueAt(match)).length;
            },
          ),
      ],
      [
        'JSON.NUMINCRBY',
        [3],
        () =>
          print(
            this.updating(matches, isNumber, (number, match) => {
              assign(match, number + (typeof number === 'bigint' ? 3n : 3));
              return valueAt(match);
            }),
          ),
      ],
      ...(matches.length === 1 ? this.commandsOnOne(matches[0]) : []),
    ]);
  }

  commandsOnOne(match) {
    const target = valueAt(match);
    const names = target instanceof Map ? [...target.keys()] : [];
    const patch = new Map(
      range(this.pick([1, 3, 80]), () => [
        names.length > 0 && this.random.below(2) ? this.pick(names) : this.name(500),
        this.random.below(3) === 0 ? null : this.value(this.pick([1, 1, 4])),
      ]),
    );
    const merge = () => {
      assign(match, merged(target, patch));
      return 'OK';
    };
    const del = () => {
      remove(match);
      return 1;
    };
    const commands = [['JSON.MERGE', [print(patch)], merge]];
    const keepsKey = match.parent && (match.parent.parent || childrenOf(this.top).length > 1);
    return keepsKey ? [...commands, ...commands, ['JSON.DEL', [], del]] : commands;
  }
}

function compact({ keyspace }) {
  const { memory } = keyspace.storage;
  memory.startDraining(Infinity, Infinity);
  for (const pass = new CompactionPass(keyspace.database(0).table); pass.step(); );
  memory.stopDraining();
}

/** Makes the nth allocation from now fail, or none for Infinity. */
function rationMemory({ keyspace: { storage } }) {
  const { memory } = storage;
  const allocate = memory.allocate.bind(memory);
  let left = Infinity;
  memory.allocate = (bytes) => {
    if (left-- <= 0) throw OUT_OF_MEMORY;
    return allocate(bytes);
  };
  return (count) => {
    left = count;
  };
}

test.each(SEEDS)(
  'documents of any size follow a model, and a shortage changes nothing (seed %i)',
  async (seed) => {
    const server = await startMayfly();
    const wire = await server.connect();
    const expectNoLeak = await watchForLeaks(server, wire);
    const allow = rationMemory(server.engine);
    const session = new Session(new Random(seed));
    let shortages = 0;
    for (let round = 0; round < 24; round++) {
      assign(session.top, session.value([20, 200, 1500][round % 3]));
      await wire.call('JSON.SET', 'k', '$', print(valueAt(session.top)));
      for (let step = 0; step < 30; step++) {
        const { text, matches } = session.path();
        const [name, words, apply] = session.command(matches);
        allow(session.random.below(4) === 0 ? session.random.below(8) : Infinity);
        const reply = await wire.call(name, 'k', text, ...words);
        allow(Infinity);
        if (reply?.error === OUT_OF_MEMORY.message) shortages++;
        else expect(reply, `${name} ${text}`).toEqual(apply());
        expect(await wire.call('JSON.GET', 'k'), `${name} ${text}`).toBe(print(valueAt(session.top)));
        if (step % 10 < 9) continue;
        compact(server.engine);
        await wire.pipeline([
          ['COPY', 'k', 'copy'],
          ['RENAME', 'copy', 'k'],
        ]);
      }
      await wire.call('RESTORE', 'k', 0, await wire.call('DUMP', 'k'), 'REPLACE');
      expect(await wire.call('JSON.GET', 'k')).toBe(print(valueAt(session.top)));
    }
    expect(shortages).toBeGreaterThan(5);
    await wire.call('DEL', 'k');
    expectNoLeak();
  },
);

test.each(SEEDS)('a long array grows and shrinks anywhere (seed %i)', async (seed) => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const random = new Random(seed);
  let model = [];
  await wire.call('JSON.SET', 'k', '$', '[]');
  for (let step = 0; step < 60; step++) {
    const at = random.below(model.length + 1);
    if (step < 30) {
      const added = range(1 + random.below(1500), (i) => step * 10_000 + i);
      model.splice(at, 0, ...added);
      await wire.call('JSON.ARRINSERT', 'k', '$', at, ...added);
    } else if (step % 2 === 0) {
      model.splice(at + 1, 150);
      await wire.call('JSON.DEL', 'k', `$[${at + 1}:${at + 151}]`);
    } else {
      const [from, to] = [at >> 1, model.length - random.below(model.length >> 1)];
      model = model.slice(from, to);
      await wire.call('JSON.ARRTRIM', 'k', '$', from, to - 1);
    }
    const probe = random.below(model.length);
    expect(await wire.call('JSON.GET', 'k', `[${probe}]`)).toBe(String(model[probe]));
    expect(await wire.call('JSON.GET', 'k')).toBe(JSON.stringify(model));
  }
  await wire.call('DEL', 'k');
  expectNoLeak();
});

test('a wide object finds its members as they come and go, and gives memory back', async () => {
  const wire = await (await startMayfly()).connect();
  const names = range(3000, (i) => `name:${i}`);
  await wire.call('JSON.SET', 'k', '$', '{"in":{}}');
  await wire.pipeline(names.map((name, i) => ['JSON.SET', 'k', `$.in.${name}`, i]));
  const full = await wire.call('MEMORY', 'USAGE', 'k');
  expect(await wire.call('JSON.DEL', 'k', '$.in[?(@ % 20 != 0)]')).toBe(2850);
  expect(await wire.pipeline(names.map((name) => ['JSON.GET', 'k', `$.in.${name}`]))).toEqual(
    names.map((_, i) => (i % 20 === 0 ? `[${i}]` : '[]')),
  );
  expect(await wire.call('MEMORY', 'USAGE', 'k')).toBeLessThan(full / 4);
});

test('a change to one number takes new memory only near it', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const { memory } = server.engine.keyspace.storage;
  const wide = Object.fromEntries(range(30_000, (i) => [`name${i}`, i]));
  await wire.call('JSON.SET', 'k', '$', JSON.stringify({ wide, long: range(100_000, (i) => i) }));
  for (const path of ['$.wide.name20000', '$.long[70000]']) {
    const allocate = vi.spyOn(memory, 'allocate').mockClear();
    await wire.call('JSON.NUMINCRBY', 'k', path, 1e6);
    expect(allocate.mock.calls).toEqual([[between(1, 2048)]]);
  }
});

test('JSON.MSET changes all of its keys or none, wherever memory runs out', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const long = JSON.stringify(range(1200, (i) => i));
  await wire.call('JSON.MSET', 'small', '$', '{"a":1}', 'grows', '$', '{}', 'large', '$', `{"a":${long}}`);
  const allow = rationMemory(server.engine);
  const before = await wire.call('DEBUG', 'DIGEST');
  const words = [
    ...['small', '$.b', `"${'x'.repeat(99)}"`, 'new', '$', long, 'grows', '$.a', long],
    ...['large', '$.a[5]', long, 'large', '$', '[ 1 ]', 'last', '$', '2'],
  ];
  for (let allocations = 0; ; allocations++) {
    allow(allocations);
    const reply = await wire.call('JSON.MSET', ...words);
    allow(Infinity);
    if (reply === 'OK') break;
    expect(await wire.call('DEBUG', 'DIGEST')).toBe(before);
  }
  expect(await wire.call('JSON.MGET', 'new', 'grows', 'large', 'last', '.')).toEqual([
    long,
    `{"a":${long}}`,
    '[1]',
    '2',
  ]);
  await wire.call('DEL', 'small', 'new', 'grows', 'large', 'last');
  expectNoLeak();
});
