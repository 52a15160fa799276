import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { bytes, le32, moduleId, seal, sized } from '../persistence/encodings';
import { range, runAll, untilRewritten } from '../persistence/support';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { error } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { hasRedis, startMayfly, startRedis, temporaryFolder } from '../support/servers';
import { additions, brokenLinks, clusters, fp32, graphOf, recallOf } from './data';

const KEYS = { q8: ['M', 4], f32: ['NOQUANT'], bin: ['BIN'] };

/** Commands that fill the keys, or with a `first` above 0 add to them, move some elements and remove others. */
const writes = (next, first = 0) => [
  ...Object.entries(KEYS).flatMap(([key, options]) => [
    ...additions(key, 100, next, options, first),
    ...range(20, (i) => ['VREM', key, `e${first + 3 * i}`]),
    ['VSETATTR', key, `e${first + 1}`, ''],
  ]),
  ...range(5, (i) => ['VADD', 'reduced', 'REDUCE', 4, ...fp32(next()), first + i]),
];

async function contentsOf(wire) {
  const graphs = [];
  for (const key of [...Object.keys(KEYS), 'reduced']) graphs.push(await graphOf(wire, key));
  return [graphs, await wire.run('DEBUG DIGEST'), await wire.run('VEMB q8 e1 RAW')];
}

function number(value) {
  if (value < 64) return bytes(2, value);
  return value < 2 ** 14 ? bytes(2, 0x40 | (value >> 8), value & 255) : bytes(2, 0x80, le32(value).reverse());
}

const string = (content) => bytes(5, sized(bytes(content)));
const [ONE, M_4, Q8] = [0x3f800000, 4 << 8, 1];

/** In two dimensions, with norm 1. Each layer is a list of ids. */
function element(name, id, ...layers) {
  const numbers = [
    id,
    layers.length - 1,
    ...layers.flatMap((links, i) => [links.length, i ? 4 : 8, ...links]),
    ONE,
  ];
  return bytes(string(name), string([127, id]), ...[numbers.length, ...numbers].map(number));
}

const record = (header, ...parts) => bytes(7, moduleId('vectorset', 0), ...header.map(number), ...parts, 0);
const setOf = (...elements) => record([2, elements.length, M_4 | Q8, 0], ...elements);
const TRIANGLE = setOf(element('a', 5, [6, 7], [7]), element('b', 6, [5, 7]), element('c', 7, [6, 5], [5]));
const projected = (...weights) =>
  record([2, 1, M_4 | Q8, 1, 2], string(Buffer.from(new Float32Array(weights).buffer)), element('a', 1, []));

test("a payload in Redis's layout is restored, and dumped the same", async () => {
  const wire = await (await startMayfly()).connect();
  for (const body of [TRIANGLE, projected(0, 1, 1, 0)]) {
    expect(await wire.call('RESTORE', 'v', 0, seal(body), 'REPLACE')).toBe('OK');
    expect((await wire.run('DUMP v')).slice(0, -10)).toBe(body.toString('latin1'));
  }
  await wire.run('VADD v REDUCE 2 VALUES 2 0 5 swapped M 4');
  expect(await wire.run('VEMB v swapped')).toEqual(['5', '0']);
});

test.each([
  ['no elements', setOf()],
  ['a billion dimensions', record([1e9, 1, Q8, 0], element('a', 1, []))],
  ['a billion elements', record([2, 1e9, Q8, 0], element('a', 1, []))],
  ['an unknown quantization', record([2, 1, 3, 0], element('a', 1, []))],
  ['a vector of another size', record([3, 1, Q8, 0], element('a', 1, []))],
  ['a projection of another size', projected(1, 2, 3)],
  ['a wrong count of numbers', setOf(Buffer.from(element('a', 1, [])).fill(4, 8, 9))],
  ['a name twice', setOf(element('a', 1, []), element('a', 2, []))],
  ['an id twice', setOf(element('a', 1, []), element('b', 1, []))],
  ['a link to nothing', setOf(element('a', 1, [2]))],
  ['a link to itself', setOf(element('a', 1, [1]))],
  ['a link twice', setOf(element('a', 1, [2, 2]), element('b', 2, []))],
  ['a link one way', setOf(element('a', 1, [2]), element('b', 2, []))],
  ['a link between layers', setOf(element('a', 1, [], [2]), element('b', 2, [1]))],
])('a payload with %s is refused', async (_, body) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('RESTORE', 'v', 0, seal(body))).toEqual(error('Bad data format'));
});

test('a damaged payload is an error or a sound set, and leaks no memory', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const random = new Random(1);
  const outcomes = new Set();
  for (let round = 0; round < 600; round++) {
    const body = Buffer.from(round % 4 ? TRIANGLE : projected(0, 1, 1, 0));
    for (let left = 1 + random.below(2); left > 0; left--)
      body[10 + random.below(body.length - 10)] = random.below(random.below(2) ? 8 : 256);
    const reply = await wire.call('RESTORE', 'v', 0, seal(body));
    outcomes.add(reply.error ?? reply);
    if (reply.error) continue;
    const graph = await graphOf(wire, 'v');
    expect(brokenLinks(graph)).toEqual([]);
    const emptying = [...graph.keys()].flatMap((name) => [
      ['VSIM', 'v', 'ELE', name],
      ['VREM', 'v', name],
    ]);
    await runAll(wire, [['RESTORE', 'v', 0, await wire.run('DUMP v'), 'REPLACE'], ...emptying]);
  }
  expect(outcomes).toEqual(new Set(['OK', 'ERR Bad data format']));
  expectNoLeak();
});

test('a new server has the same graphs from the log and from its base', async () => {
  const [settings, next] = [{ dir: temporaryFolder(), appendonly: 'yes' }, clusters(12)];
  const first = await node(startMayfly, settings);
  await runAll(first.wire, [...writes(next), ['BGREWRITEAOF']]);
  await untilRewritten(first.wire);
  await runAll(first.wire, writes(next, 50));
  const expected = await contentsOf(first.wire);
  await first.server.close();
  expect(await contentsOf((await node(startMayfly, settings)).wire)).toEqual(expected);
});

test('a replica with other randomness goes on to build the same graphs', async () => {
  const [primary, replica] = [
    await node(startMayfly),
    await node(startMayfly, {}, { random: new Random(2) }),
  ];
  const next = clusters(12);
  await runAll(primary.wire, writes(next));
  await follow(replica, primary);
  await runAll(primary.wire, writes(next, 50));
  await inStep(primary, replica);
  const dumps = Object.keys(KEYS).map((key) => ['DUMP', key]);
  expect(await replica.wire.pipeline(dumps)).toEqual(await primary.wire.pipeline(dumps));
});

describe.skipIf(!hasRedis)('with Redis', () => {
  test.each([
    ['Mayfly', 'Redis', startMayfly, startRedis],
    ['Redis', 'Mayfly', startRedis, startMayfly],
  ])(
    "%s's snapshot and payloads open in %s, graph and all, which goes on with them",
    async (_a, _b, from, to) => {
      const [dir, next] = [temporaryFolder(), clusters(12)];
      const source = await node(from, { dir });
      await runAll(source.wire, [...writes(next), ['SAVE']]);
      const { wire } = await node(to, { dir });
      const expected = await contentsOf(source.wire);
      expect(await contentsOf(wire)).toEqual(expected);
      for (const key of await wire.run('KEYS *'))
        await runAll(wire, [['RESTORE', key, 0, await source.wire.call('DUMP', key), 'REPLACE']]);
      expect(await contentsOf(wire)).toEqual(expected);
      await runAll(wire, writes(next, 50));
      expect(brokenLinks(await graphOf(wire, 'q8'))).toEqual([]);
      expect(await recallOf(wire, 'f32', next, 'EF', 15)).toBeGreaterThan(0.8);
    },
  );

  test('each follows the other', async () => {
    const first = await node(startPromptRedis);
    const second = await node(startMayfly, { 'repl-redis-modules': 'vectorset' });
    const third = await node(startRedis);
    // Whole numbers, so that rounding is the same on any processor.
    const next = (
      (make) => () =>
        make().map((value) => Math.round(9 * value))
    )(clusters(16));
    await runAll(first.wire, writes(next));
    await follow(second, first);
    await follow(third, second);
    await runAll(first.wire, writes(next, 100));
    await inStep(first, second, third);
    const digests = await Promise.all([first, second, third].map(({ wire }) => wire.run('DEBUG DIGEST')));
    expect(new Set(digests).size).toBe(1);
  });
});
