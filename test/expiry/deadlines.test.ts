import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';
import { JumpingClock } from './support';

const START = 1_800_000_000_000;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

async function start() {
  const clock = new JumpingClock(START);
  const server = await startMayfly({}, { clock });
  const client = await server.connect();
  const run = (...lines) =>
    play(
      client,
      lines.map((line) => [line]),
    );
  /** Follows the cursor to its end. */
  const pages = async (...options) => {
    const all = [];
    let cursor = '0';
    do {
      const [next, page] = await client.call('MAYFLY', 'DEADLINES', ...options, 'CURSOR', cursor);
      all.push(page);
      cursor = next;
    } while (cursor !== '0');
    return all;
  };
  return { ...server, clock, client, run, pages };
}

test('keys and fields come earliest first, up to a count or a horizon', async () => {
  const { client, run } = await start();
  await run('SET forever v', 'SET b v PX 20', 'HSET h x 1 y 2 z 3', 'PEXPIRE h 40', 'RPUSH far a');
  await run('HPEXPIRE h 30 FIELDS 1 x', 'HPEXPIRE h 10 FIELDS 1 y', 'PEXPIREAT far 9223372036854775807');
  const all = [
    ['h', 'hash', 'y', START + 10],
    ['b', 'string', null, START + 20],
    ['h', 'hash', 'x', START + 30],
    ['h', 'hash', null, START + 40],
    ['far', 'list', null, 9223372036854775807n],
  ];
  await play(client, [
    ['MAYFLY DEADLINES', ['0', all]],
    ['MAYFLY DEADLINES COUNT 2', ['0', all.slice(0, 2)]],
    ['MAYFLY DEADLINES WITHIN 30', ['0', all.slice(0, 3)]],
    ['MAYFLY DEADLINES match h WITHIN 39', ['0', [all[0], all[2]]]],
    ['SELECT 1'],
    ['MAYFLY DEADLINES', ['0', []]],
    ['MAYFLY DEADLINES COUNT 0', error('COUNT')],
    ['MAYFLY DEADLINES WITHIN -1', error('WITHIN')],
    ['MAYFLY DEADLINES MATCH', error('syntax')],
    ['MAYFLY DEADLINES CURSOR 5', error('cursor')],
  ]);
});

test('members of sets and sorted sets are listed too', async () => {
  const { run, pages } = await start();
  await run('SADD s 1 2', 'ZADD z 1 a 2 b 3 c', 'SPEXPIRE s 2 MEMBERS 1 2');
  await run('ZPEXPIRE z 3 MEMBERS 1 a', 'ZPEXPIRE z 1 MEMBERS 1 c');
  expect((await pages()).flat()).toEqual([
    ['z', 'zset', 'c', START + 1],
    ['s', 'set', '2', START + 2],
    ['z', 'zset', 'a', START + 3],
  ]);
});

test.each([
  ['spread out', 100_000],
  ['mostly equal', 3],
])('with times that are %s, a listing gives each deadline once, in order', async (_, spread) => {
  const { client, pages } = await start();
  const random = new Random(spread);
  const model = times(18_000, (i) => {
    const key = i % 2 ? `k${i}` : `h${i % 4 ? 0 : i % 500}`;
    return [key, i % 2 ? 'string' : 'hash', i % 2 ? null : `f${i}`, START + 1 + random.below(spread)];
  });
  await client.pipeline(
    model.map(([key, , field, time]) =>
      field ? ['HSETEX', key, 'PXAT', time, 'FIELDS', 1, field, 'v'] : ['SET', key, 'v', 'PXAT', time],
    ),
  );
  const expectAll = (rows, wanted) => {
    expect(rows.map((row) => row[3])).toEqual(wanted.map((row) => row[3]).sort());
    expect(rows.map(String).sort().join()).toBe(wanted.map(String).sort().join());
  };
  expectAll((await pages('COUNT', 100_000)).flat(), model);
  expectAll((await pages('MATCH', '*', 'COUNT', 700)).flat(), model);
  const rare = await pages('MATCH', 'k1345?', 'COUNT', 2);
  expectAll(
    rare.flat(),
    model.filter(([key]) => /^k1345.$/.test(key)),
  );
  // No one call has looked at everything.
  expect(rare).toContainEqual([]);
});

test('what is due is left out, however much of it waits, and INFO counts it', async () => {
  const { client, run, clock, pages } = await start();
  await client.pipeline(times(3000, (i) => ['SET', `k${i}`, 'v', 'PX', 1]));
  await run('DEBUG SET-ACTIVE-EXPIRE 0', 'SET later v PX 9', 'HSETEX h PX 1 FIELDS 2 a 1 b 2', 'HSET h c 3');
  expect(await client.info('expiry_due_items')).toBe('0');
  clock.jump(START + 1);
  expect((await pages()).flat()).toEqual([['later', 'string', null, START + 9]]);
  expect(await client.info('expiry_due_items')).toBe('3002');

  await client.pipeline(times(20_000, (i) => ['SET', `more${i}`, 'v', 'PX', 1 + (i % 2)]));
  clock.jump(START + 2);
  expect(Number(await client.info('expiry_due_items')) / 13_002).toBeCloseTo(1, 1);
});

test('a page leaves out what has changed since it was found', async () => {
  const { client, run } = await start();
  await run('SET a v PX 5', 'SET b v PX 5', 'SET c v PX 5', 'SET d v PX 5');
  const [cursor] = await client.run('MAYFLY DEADLINES MATCH * COUNT 1');
  await run('DEL b', 'PERSIST c');
  await play(client, [[`MAYFLY DEADLINES CURSOR ${cursor}`, ['0', [['d', 'string', null, START + 5]]]]]);
});

test("a user sees only the keys that it may read, and cannot use another's cursor", async () => {
  const { client, run, pages } = await start();
  await run('SET theirs:1 v PX 1', 'SET theirs:2 v PX 2', 'SET mine:1 v PX 3', 'SET drop:1 v PX 4');
  const [cursor] = await client.run('MAYFLY DEADLINES MATCH * COUNT 1');
  await run('ACL SETUSER app on >pw ~mine:* %W~drop:* +@all "(~* +ping)"', 'AUTH app pw');
  expect((await pages()).flat()).toEqual([['mine:1', 'string', null, START + 3]]);
  await play(client, [[`MAYFLY DEADLINES CURSOR ${cursor}`, error('cursor')]]);
});
