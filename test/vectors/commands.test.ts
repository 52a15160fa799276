import Redis from 'ioredis';
import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { range, runAll } from '../persistence/support';
import { between, cases, error, inAnyOrder, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { hasRedis, startMayfly, startRedis } from '../support/servers';
import { additions, brokenLinks, clusters, DISTANCES, fp32, graphOf, recallOf } from './data';

const connect = async (settings = {}) => (await startMayfly(settings)).connect();

cases('vector sets', {
  'an element is added, found, moved and removed': [
    ['VADD v VALUES 2 1 0 east', 1],
    ['VADD v VALUES 2 0 1 north CAS', 1],
    ['VADD v VALUES 2 -1 0 west SETATTR {}', 1],
    ['VSIM v ELE east WITHSCORES', ['east', between(0.999999, 1), 'north', '0.5', 'west', between(0, 1e-6)]],
    ['VSIM v VALUES 2 -3 0 EPSILON 0.5 WITHATTRIBS', ['west', '{}', 'north', null]],
    ['VADD v VALUES 2 0 -4 west', 0],
    ['VEMB v west', ['0', '-4']],
    ['VGETATTR v west', '{}'],
    ['VISMEMBER v west', 1],
    ['VRANDMEMBER v 9', inAnyOrder('east', 'north', 'west')],
    ['VREM v east', 1],
    ['VREM v north', 1],
    ['VCARD v', 1],
    ['VDIM v', 2],
    ['VREM v west', 1],
    ['EXISTS v', 0],
  ],
  'a vector of zeros is as far from everything': [
    ['VADD v VALUES 2 0 0 zero', 1],
    ['VEMB v zero RAW', ['int8', '\0\0', '1', '0']],
    ['VSIM v VALUES 2 1 2 WITHSCORES', ['zero', '0.5']],
  ],
  'absurd sizes are refused': [
    ['VADD v VALUES 1000000000 1 2 e', { error: 'ERR invalid vector specification' }],
    ['VADD v REDUCE 1000000000 VALUES 2 1 2 e', { error: 'ERR invalid vector specification' }],
    ['VADD v VALUES 1 1 e M 4097', { error: 'ERR invalid M' }],
    ['VADD v VALUES 1 1 e EF 1000001', { error: 'ERR invalid EF' }],
    ['VADD v VALUES 1 1 e M 4096 EF 1000000', 1],
    ['VSIM v ELE e COUNT 9223372036854775807 EF 1000000', ['e']],
  ],
  'a write breaks a WATCH': [
    ['VADD v VALUES 1 1 e'],
    ['WATCH v'],
    ['VSETATTR v e {}'],
    ['MULTI'],
    ['EXEC', null],
  ],
  'the module is listed, and its setting is known': [
    ['MODULE LIST', expect.arrayContaining([expect.arrayContaining(['vectorset', 1])])],
    ['CONFIG SET vset-force-single-threaded-execution yes', 'OK'],
  ],
});

test('what Redis would take for ever over is refused', async () => {
  const wire = await connect();
  const widest = fp32(new Array(65_536).fill(1));
  expect(await wire.call('VADD', 'v', 'REDUCE', 65_536, ...widest, 'e')).toEqual(
    error('projection is too large'),
  );
  expect(await wire.call('VADD', 'v', ...widest, 'e')).toBe(1);
  expect(await wire.call('VSIM', 'v', ...widest, 'WITHSCORES')).toEqual(['e', between(0.999999, 1)]);
  expect(await wire.run('VRANDMEMBER v -9223372036854775808')).toEqual(error('ERR'));
});

test('ACL rules about reading and writing hold for vector sets', async () => {
  await play(await connect(), [
    ['VADD v VALUES 1 1 e'],
    ['ACL SETUSER default -@write'],
    ['VADD v VALUES 1 1 f', error('NOPERM')],
    ['ACL SETUSER default resetkeys %R~v'],
    ['VSIM v ELE e', ['e']],
  ]);
});

test.each([
  ['NOQUANT', 1e-6],
  ['Q8', 0.005],
  ['BIN', 0.2],
])('scores with %s are close to the cosine, in any number of dimensions', async (quantization, tolerance) => {
  const wire = await connect();
  for (const dimensions of [61, 64, 66, 131]) {
    const vectors = range(7, clusters(dimensions, { count: 2 }));
    const pending = vectors.values();
    await runAll(
      wire,
      additions(dimensions, 7, () => pending.next().value, [quantization]),
    );
    const reply = await wire.call('VSIM', dimensions, ...fp32(vectors[0]), 'WITHSCORES');
    for (const [i, vector] of vectors.entries()) {
      const score = reply[reply.indexOf(`e${i}`) + 1];
      expect(Math.abs(score - (1 - DISTANCES.COSINE(vectors[0], vector) / 2))).toBeLessThan(tolerance);
    }
  }
});

test.skipIf(!hasRedis)("projections are Redis's, but for rounding", async () => {
  const wires = [await connect(), await (await startRedis()).connect()];
  for (const [from, to] of [
    [1, 1],
    [7, 7],
    [8, 3],
    [300, 100],
  ]) {
    const add = ['VADD', from, 'REDUCE', to, ...fp32(clusters(from)()), 'e', 'NOQUANT'];
    const [[, ours], [, theirs]] = await Promise.all(
      wires.map((it) => it.pipeline([add, ['VEMB', from, 'e']])),
    );
    expect(ours.map(Number)).toEqual(theirs.map((value) => expect.closeTo(Number(value), 4)));
  }
});

test('recall and links hold while elements come, move and go, and all memory comes back', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const [next, random, size] = [clusters(24), new Random(1), 500];
  const names = new Set(range(size, (i) => `e${i}`));
  await runAll(wire, additions('v', size, next, ['M', 6]));
  const churn = range(4 * size, () => {
    const number = random.below(2 * size);
    if (random.below(2) === 0) return names.delete(`e${number}`) ? [['VREM', 'v', `e${number}`]] : [];
    names.add(`e${number}`);
    return additions('v', 1, next, ['M', 6], number);
  });
  await runAll(wire, [...churn.flat(), ['COPY', 'v', 'copy'], ['DEL', 'v'], ['MEMORY', 'PURGE']]);
  const graph = await graphOf(wire, 'copy');
  expect([...graph.keys()]).toEqual([...names].sort());
  expect(brokenLinks(graph)).toEqual([]);
  expect(await recallOf(wire, 'copy', next)).toBeGreaterThan(0.95);
  expect(await recallOf(wire, 'copy', next, 'FILTER', '.n % 3 == 0')).toBeGreaterThan(0.95);
  await runAll(
    wire,
    [...names].map((name) => ['VREM', 'copy', name]),
  );
  expectNoLeak();
});

test('a narrow filter finds all that there are, unless FILTER-EF limits the search', async () => {
  const wire = await connect();
  await runAll(wire, additions('v', 600, clusters(8)));
  await play(wire, [
    ['VSIM v ELE e0 COUNT 3 EF 3 FILTER ".n in [77, 401, 599]"', inAnyOrder('e77', 'e401', 'e599')],
    ['VSIM v ELE e0 COUNT 3 EF 3 FILTER ".n in [77, 401, 599]" FILTER-EF 1', []],
  ]);
});

test('a small set is small, and counts toward maxmemory', async () => {
  const wire = await connect({ maxmemory: '300kb' });
  await wire.run('VADD v VALUES 4 1 2 3 4 e');
  expect(await wire.run('MEMORY USAGE v')).toBeLessThan(160);
  const replies = await wire.pipeline(additions('large', 100, clusters(1024), ['NOQUANT']));
  expect(replies.at(-1)).toEqual(error('OOM'));
  expect(await wire.run('VCARD large')).toEqual(between(30, 75));
});

test('a VADD that runs out of memory changes nothing', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const { memory } = server.engine.keyspace.storage;
  const [allocate, random] = [memory.allocate, new Random(1)];
  memory.allocate = (bytes) => {
    if (random.below(8) === 0) throw OUT_OF_MEMORY;
    return allocate.call(memory, bytes);
  };
  const replies = await wire.pipeline(additions('v', 200, clusters(4), ['M', 4]));
  memory.allocate = allocate;
  const graph = await graphOf(wire, 'v');
  expect(graph.size).toEqual(between(100, 190));
  expect([...graph.keys()]).toEqual(replies.flatMap((reply, i) => (reply === 1 ? `e${i}` : [])).sort());
  expect(brokenLinks(graph)).toEqual([]);
  await wire.run('DEL v');
  expectNoLeak();
});

test.each([2, 3])("node-redis's calls work in RESP%i", async (RESP) => {
  const client = await createClient({
    url: `redis://127.0.0.1:${(await startMayfly()).port}`,
    RESP,
  }).connect();
  onTestFinished(() => client.destroy());
  expect(await client.vAdd('v', [1, 0], 'east', { SETATTR: { city: 'Köln' }, QUANT: 'NOQUANT' })).toBe(true);
  expect(await client.vAdd('v', [0, 2], 'north', { CAS: true, EF: 10, QUANT: 'NOQUANT' })).toBe(true);
  expect(await client.vSimWithScores('v', 'east')).toEqual({ east: 1, north: 0.5 });
  expect(await client.vSim('v', [0, 1], { FILTER: '.city == "Köln"', COUNT: 1 })).toEqual(['east']);
  expect(await client.vEmb('v', 'north')).toEqual([0, 2]);
  expect(await client.vEmbRaw('v', 'north')).toMatchObject({ quantization: 'f32', l2Norm: 2 });
  expect((await client.vLinks('v', 'east')).at(-1)).toEqual(['north']);
  expect((await client.vLinksWithScores('v', 'east')).at(-1)).toEqual({ north: 0.5 });
  expect(await client.vSetAttr('v', 'north', { n: 1 })).toBe(true);
  expect(await client.vGetAttr('v', 'north')).toEqual({ n: 1 });
  expect(await client.vInfo('v')).toMatchObject({ 'quant-type': 'f32', size: 2 });
  expect(await client.vRange('v', '(east', '+')).toEqual(['north']);
  expect(await client.vRem('v', 'east')).toBe(true);
  expect([await client.vCard('v'), await client.vDim('v'), await client.vRandMember('v')]).toEqual([
    1,
    2,
    'north',
  ]);
});

test("ioredis's calls work", async () => {
  const client = new Redis((await startMayfly()).port, '127.0.0.1');
  onTestFinished(() => client.disconnect());
  expect(await client.vadd('v', ...fp32([1, 0]), 'east')).toBe(1);
  expect(await client.vadd('v', 'VALUES', 2, 0, 2, 'north', 'SETATTR', '{"n":1}')).toBe(1);
  expect(await client.vsim('v', 'ELE', 'east')).toEqual(['east', 'north']);
  expect(await client.vsim('v', 'ELE', 'east', 'FILTER', '.n', 'WITHSCORES')).toEqual(['north', '0.5']);
  expect(await client.vemb('v', 'north')).toEqual(['0', '2']);
  expect([await client.vismember('v', 'east'), await client.vrem('v', 'east')]).toEqual([1, 1]);
  expect(await client.vrange('v', '-', '+')).toEqual(['north']);
});
