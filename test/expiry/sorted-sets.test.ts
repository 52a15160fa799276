// No reference server has deadlines for the members of sorted sets.

import { describe, expect, test } from 'vitest';
import { stepsFrom } from '../differential/compare';
import { Generator } from '../differential/generator';
import { exact } from '../differential/relaxations';
import { geoRules } from '../differential/rules/geo';
import { algebraRules, mayflyRules, sortedSetRules } from '../differential/rules/sorted-sets';
import { follow, inStep, node } from '../replication/support';
import { error, play } from '../support/cases';
import { hasRedis, startMayfly, startRedis, temporaryFolder, until } from '../support/servers';
import { SEEDS } from '../values/harness';
import { JumpingClock, readRecords } from './support';

const START = 4_000_000_000_000;
const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i));

async function startOnClock(settings = {}) {
  const clock = new JumpingClock(START);
  return { ...(await node(startMayfly, settings, { clock })), clock };
}

/** `m0` and on, each with its number as its score. */
function addTimed(key, count, deadline) {
  return ['ZADDEX', key, 'PXAT', deadline, 'MEMBERS', count, ...numbered(count, (i) => [i, `m${i}`]).flat()];
}

test.for(
  Object.entries({
    'deadlines are set, read and removed as those of fields are': [
      ['ZADD z 1 a 2 b 3 c'],
      ['ZEXPIRE z 100 MEMBERS 2 a nobody', [1, -2]],
      ['ZPEXPIRE z 1500 NX MEMBERS 2 a b', [0, 1]],
      ['ZTTL z MEMBERS 4 a b c nobody', [100, 2, -1, -2]],
      ['ZPTTL z MEMBERS 1 b', [1500]],
      [`ZEXPIREAT z ${START / 1000 + 50} GT MEMBERS 3 a b c`, [0, 1, 0]],
      ['ZEXPIRETIME z MEMBERS 1 b', [START / 1000 + 50]],
      ['ZPEXPIRETIME z MEMBERS 1 a', [START + 100_000]],
      ['ZPERSIST z MEMBERS 3 a c nobody', [1, -1, -2]],
      ['ZPEXPIREAT z 1 MEMBERS 3 a b c', [2, 2, 2]],
      ['EXISTS z', 0],
    ],
    'setting a score clears a deadline, and adding to one keeps it': [
      ['ZADDEX z EX 9 MEMBERS 7 1 same 1 other 1 incrby 1 incr 1 nx 1 gt 1 place', 1],
      ['ZADD z CH 1 same 2 other', 1],
      ['ZINCRBY z 1 incrby'],
      ['ZADD z INCR 1 incr'],
      ['ZADD z NX 5 nx'],
      ['ZADD z GT 1 gt'],
      ['GEOADD z 13 38 place'],
      ['ZTTL z MEMBERS 7 same other incrby incr nx gt place', [-1, -1, 9, 9, 9, 9, -1]],
    ],
    'ZADDEX writes all of its members or none': [
      ['ZADDEX z MXX EX 5 MEMBERS 1 1 a', 0],
      ['ZADDEX z EX 5 MEMBERS 2 1 a x b', error('not a valid float')],
      ['ZADDEX z EX 5 MEMBERS 2 1 a', error('wrong number of arguments')],
      ['ZADDEX z EX 5 KEEPTTL MEMBERS 1 1 a', error('Only one of EX')],
      ['EXISTS z', 0],
      ['ZADDEX z MNX EX 5 MEMBERS 1 1 a', 1],
      ['ZADDEX z MNX EX 7 MEMBERS 2 2 a 2 b', 0],
      ['ZADDEX z KEEPTTL MEMBERS 2 3 a 4 b', 1],
      ['ZTTL z MEMBERS 2 a b', [5, -1]],
      ['ZADDEX z MEMBERS 1 3 a MXX', 1],
      ['ZTTL z MEMBERS 1 a', [-1]],
      ['ZADDEX z MEMBERS 1 3 a', 0],
      ['ZADDEX z PXAT 1 MEMBERS 1 1 new', 0],
      ['ZADDEX z PXAT 1 MEMBERS 2 1 a 1 new', 1],
      ['ZRANGE z 0 -1 WITHSCORES', ['b', '4']],
    ],
    'a stored member gets the earliest of its deadlines in the sources': [
      ['ZADDEX x EX 10 MEMBERS 2 1 a 1 b'],
      ['ZADD x 1 c'],
      ['ZADDEX y EX 5 MEMBERS 3 1 a 1 c 1 d'],
      ['SADDEX s EX 3 MEMBERS 1 b'],
      ['ZINTERSTORE out 2 x s', 1],
      ['ZTTL out MEMBERS 1 b', [3]],
      ['ZUNIONSTORE out 2 x y', 4],
      ['ZTTL out MEMBERS 4 a b c d', [5, 10, 5, 5]],
      ['ZINTERSTORE out 2 x y', 2],
      ['ZTTL out MEMBERS 2 a c', [5, 5]],
      ['ZDIFFSTORE out 2 x y', 1],
      ['ZTTL out MEMBERS 1 b', [10]],
      ['ZRANGESTORE x x 1 -1', 2],
      ['ZTTL x MEMBERS 2 b c', [10, -1]],
      ['GEOADD g 13 38 van'],
      ['ZEXPIRE g 7 MEMBERS 1 van'],
      ['GEOSEARCHSTORE out g FROMMEMBER van BYRADIUS 1 km', 1],
      ['ZTTL out MEMBERS 1 van', [7]],
    ],
    'a member that is moved takes its deadline, or its lack of one, along': [
      ['ZADDEX x EX 10 MEMBERS 1 1 a'],
      ['ZADD x 2 b'],
      ['ZADDEX y EX 5 MEMBERS 1 1 b'],
      ['ZMOVE x y MIN COUNT 2'],
      ['ZTTL y MEMBERS 2 a b', [10, -1]],
    ],
  }),
)('%s', async ([, steps]) => play((await startOnClock()).wire, steps));

test('members go on time with their events, and the last takes the key', async () => {
  const { wire, connect, clock } = await startOnClock({ 'notify-keyspace-events': 'ESzg' });
  const listener = await connect();
  await listener.run('PSUBSCRIBE __*');
  await wire.pipeline([addTimed('z', 2, START + 10), ['ZPEXPIRE', 'z', 20, 'MEMBERS', 1, 'm1']]);
  clock.set(START + 9);
  expect(await wire.run('ZCARD z')).toBe(2);
  clock.set(START + 10);
  clock.set(START + 20);
  const heard = [];
  while (heard.at(-1) !== 'del z')
    heard.push(
      (await listener.next())
        .slice(2)
        .join(' ')
        .replace(/^\S*__:/, ''),
    );
  expect(heard).toEqual([
    'zadd z',
    'z zadd|2:m0,2:m1',
    'zexpire z',
    'z zexpire|2:m0,2:m1',
    'zexpire z',
    'z zexpire|2:m1',
    'zexpired z',
    'z zexpired|2:m0',
    'zexpired z',
    'z zexpired|2:m1',
    'del z',
  ]);
  expect(await wire.info('expired_subkeys')).toBe('2');
});

test('a blocked client gets no member that is due', async () => {
  const { wire, connect, clock } = await startOnClock();
  const waiter = await connect();
  await wire.pipeline([['DEBUG', 'SET-ACTIVE-EXPIRE', 0], addTimed('old', 2, START + 1)]);
  clock.set(START + 1);
  const popped = waiter.run('BZPOPMIN old z 0');
  await until(async () => (await wire.info('blocked_clients')) === '1');
  await play(wire, [['RENAME old z'], ['ZADD z 9 live']]);
  expect(await popped).toEqual(['z', 'live', '9']);
});

test('while writes are paused, due members are hidden and stay', async () => {
  const { wire, clock } = await startOnClock();
  await wire.pipeline([
    addTimed('z', 5, START + 1),
    ['ZADD', 'z', 2.5, 'live'],
    ['CLIENT', 'PAUSE', 60_000, 'WRITE'],
  ]);
  clock.set(START + 1);
  await play(wire, [
    ['ZRANGE z 0 -1', ['live']],
    ['ZRANK z live', 0],
    ['ZRANDMEMBER z -3', ['live', 'live', 'live']],
  ]);
  expect(await wire.info('expired_subkeys')).toBe('0');
});

describe('with many members due at once', () => {
  async function withBacklog() {
    const { wire, clock } = await startOnClock();
    await wire.pipeline([addTimed('z', 20_000, START + 1), ['ZADD', 'z', 1e6, 'top', 10_000.5, 'middle']]);
    clock.jump(START + 1);
    return { wire, expired: async () => Number(await wire.info('expired_subkeys')) };
  }

  test('a command on the set waits until the expiry cycle has removed them', async () => {
    const { wire, expired } = await withBacklog();
    expect(await wire.pipeline([['PING'], ['ZRANGE', 'z', 0, 0], ['ZCARD', 'z']])).toEqual([
      'PONG',
      ['middle'],
      2,
    ]);
    expect([await expired(), await wire.info('expired_subkeys_active')]).toEqual([20_000, '19000']);
  });

  test("a script's call cannot wait, and removes few unless others had to step over them", async () => {
    const { wire, expired } = await withBacklog();
    const call = (line) => wire.call('EVAL', `return redis.call('${line.replaceAll(' ', "', '")}')`, 0);
    expect(await call('ZCARD z')).toBe(2);
    expect(await call('ZSCORE z m19999')).toBe(null);
    expect(await call('ZRANGE z 0 0 REV')).toEqual(['top']);
    expect(await expired()).toBe(3000);
    expect(await call('ZUNION 3 z z z WITHSCORES')).toEqual(['middle', '30001.5', 'top', '3000000']);
    expect(await call('ZCARD z')).toBe(2);
    expect(await expired()).toBe(20_000);
  });
});

describe.each([3, 30_000])('a set of %i members with deadlines', (size) => {
  const fill = (wire) =>
    wire.pipeline([addTimed('z', size, START + 10), ['ZPERSIST', 'z', 'MEMBERS', 1, 'm1']]);
  const deadlinesIn = (key) => [`ZPTTL ${key} MEMBERS 3 m0 m1 m${size - 1}`, [10, -1, 10]];

  test('keeps them through COPY, RENAME, MOVE and DUMP', async () => {
    const { wire, clock } = await startOnClock();
    await fill(wire);
    await wire.call('RESTORE', 'restored', 0, await wire.run('DUMP z'));
    await play(wire, [
      ['COPY z copy'],
      ['RENAME z renamed'],
      ...['restored', 'copy', 'renamed'].map(deadlinesIn),
    ]);
    await wire.run('MOVE renamed 1');
    clock.set(START + 10);
    await until(async () => (await wire.info('expired_subkeys')) === String(3 * (size - 1)));
    await play(wire, [['ZRANGE copy 0 -1', ['m1']]]);
  });

  test('is saved as it was when the snapshot began', async () => {
    const dir = temporaryFolder();
    const { wire, clock } = await startOnClock({ dir });
    await fill(wire);
    const digest = await wire.run('DEBUG DIGEST');
    await wire.pipeline([['BGSAVE'], ['ZPERSIST', 'z', 'MEMBERS', 1, 'm0']]);
    expect(await wire.run('DEBUG DIGEST')).not.toBe(digest);
    clock.set(START + 10);
    await until(async () => (await wire.info('rdb_bgsave_in_progress')) === '0');
    await until(async () => (await wire.info('expired_subkeys')) === String(size - 2));
    await play(wire, [
      ['DEBUG SET-ACTIVE-EXPIRE 0'],
      ['DEBUG RELOAD NOSAVE'],
      ['DEBUG DIGEST', digest],
      ['ZCARD z', 1],
    ]);
  });
});

test('once its last deadline is gone, a set is stored as if it never had one', async () => {
  const { wire } = await startOnClock();
  await play(wire, [
    ['ZADD plain 0 m0 1 m1'],
    ['ZADDEX z EX 5 MEMBERS 2 0 m0 1 m1'],
    ['ZPERSIST z MEMBERS 2 m0 m1'],
  ]);
  expect(await wire.run('DUMP z')).toBe(await wire.run('DUMP plain'));
});

test.skipIf(!hasRedis)('Redis refuses a payload with deadlines', async () => {
  const [{ wire }, redis] = [await startOnClock(), await node(startRedis)];
  await wire.call(...addTimed('z', 2, START + 10));
  expect(await redis.wire.call('RESTORE', 'z', 0, await wire.run('DUMP z'))).toEqual(
    error('Bad data format'),
  );
});

// One server removes members on time. Another never does unless a command makes it, nor does its replica.
describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    ['small sets', 10, 1000, [...sortedSetRules, ...algebraRules]],
    ['large sets', 800, 120, [...sortedSetRules, ...algebraRules]],
    ['places', 60, 500, geoRules],
  ])('%s with due members act as if those were gone', async (title, spread, count, ownRules) => {
    // The encoding follows how many members are stored, and shows in a few replies.
    const settings = { 'zset-max-listpack-entries': 0 };
    const [prompt, lax, replica] = [
      await startOnClock(settings),
      await startOnClock({ ...settings, dir: temporaryFolder(), appendonly: 'yes', appendfsync: 'no' }),
      await startOnClock(settings),
    ];
    await lax.wire.run('DEBUG SET-ACTIVE-EXPIRE 0');
    await follow(replica, lax);
    let now = START;
    const g = new Generator(seed, spread);
    const deadline = () => now + g.int(-1, 12);
    const [family, keyCount] = title === 'places' ? ['geo', 2] : ['zset', 3];
    const rules = title === 'places' ? ownRules : [...ownRules, ...mayflyRules(deadline)];
    /** So that most commands meet a set with both live and due members. */
    const unsettle = (key) => {
      const names = numbered(Math.ceil(spread / 2), () => g.member());
      const refill = ['ZADD', key, 'NX', ...names.flatMap((name) => [g.int(-9, 9), name])];
      const timed = names.filter(() => g.chance(0.4));
      const retime = ['ZPEXPIREAT', key, now + 1, 'MEMBERS', timed.length, ...timed];
      return family === 'geo' ? [retime] : [refill, retime];
    };

    for (const { words, relax = exact } of stepsFrom(rules, g, count)) {
      // A key is there until its last member is removed, and a blocking pop would wait for this clock.
      if (/^(OBJECT|SADD|DEL|SET)$/.test(words[0])) continue;
      const ask = async ({ wire }) => {
        for (const request of [['MULTI'], words]) await wire.call(...request);
        return (await wire.frame('EXEC')).value[0];
      };
      const expected = await ask(prompt);
      const isRead = (await prompt.wire.call('COMMAND', 'INFO', words[0]))[0][2].includes('readonly');
      if (isRead) await inStep(lax, replica);
      for (const server of isRead ? [lax, replica] : [lax]) {
        const actual = await ask(server);
        // Around a member of a missing key, a search finds nothing; in a key that is still there, it fails.
        if (String(actual?.value).includes('decode requested')) continue;
        const [ours, theirs] = expected?.type ? relax(actual, expected) : [actual, expected];
        expect(ours, words.join(' ').slice(0, 200)).toEqual(theirs);
      }
      const commands = unsettle(`${family}:${g.int(0, keyCount - 1)}`);
      for (const { wire } of [prompt, lax]) await wire.pipeline(commands);
      now++;
      for (const { clock } of [prompt, lax, replica]) clock.set(now);
    }
    await inStep(lax, replica);
    const digest = await lax.wire.run('DEBUG DIGEST');
    await play(replica.wire, [['DEBUG DIGEST', digest]]);
    await play(lax.wire, [['DEBUG LOADAOF'], ['DEBUG DIGEST', digest]]);
  });
});

test('the expiry stream gets each member with its score', async () => {
  const { wire, clock } = await startOnClock({ 'expiry-stream': 'expired' });
  await play(wire, [['ZADDEX z PX 5 MEMBERS 1 1.5 timely'], ['ZADDEX z PXAT 1 MEMBERS 1 -2 late']]);
  clock.set(START + 5);
  await until(async () => (await wire.run('XLEN expired')) === 2);
  expect(await readRecords(wire, 'expired')).toMatchObject([
    { key: 'z', member: 'late', value: '-2' },
    { key: 'z', member: 'timely', value: '1.5' },
  ]);
});

test("a writable replica removes the members that its own clients gave deadlines, and only hides its primary's", async () => {
  const [primary, replica] = [await startOnClock(), await startOnClock({ 'replica-read-only': 'no' })];
  await follow(replica, primary);
  await primary.wire.run('ZADDEX z PX 5 MEMBERS 1 1 theirs');
  await inStep(primary, replica);
  await play(replica.wire, [
    ['ZADDEX z PX 5 MEMBERS 3 2 mine 3 kept 4 moved'],
    ['ZADD z 3 kept'],
    ['ZMOVE z other MAX'],
    ['ZUNIONSTORE stored 1 other'],
  ]);
  replica.clock.set(START + 5);
  await until(async () => (await replica.wire.info('expired_subkeys')) === '3');
  await play(replica.wire, [
    ['ZRANGE z 0 -1', ['kept']],
    ['DBSIZE', 1],
  ]);
  await primary.wire.run('ZPERSIST z MEMBERS 1 theirs');
  await inStep(primary, replica);
  await play(replica.wire, [['ZRANGE z 0 -1', ['theirs', 'kept']]]);
});
