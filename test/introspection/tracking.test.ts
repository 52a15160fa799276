import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { cases, error } from '../support/cases';
import { onBoth, startMayfly } from '../support/servers';
import { plain } from '../support/wire';

/** The keys of each invalidation so far. A broadcast may trail the reply of its own turn, hence two pings. */
async function invalidations(wire) {
  const lists = [];
  for (let pings = 0; pings < 2; pings++) {
    for (let frame = await wire.frame('PING'); frame.type === '>'; frame = await wire.nextFrame()) {
      lists.push(plain(frame)[1]?.sort() ?? null);
    }
  }
  return lists;
}

async function tracked(server, options = '') {
  const [cache, writer] = [await server.connect(3), await server.connect()];
  expect(await cache.run(`CLIENT TRACKING ON ${options}`)).toBe('OK');
  return { cache, writer };
}

cases('CLIENT TRACKING', {
  'refuses options that conflict': [
    ['CLIENT TRACKING ON PREFIX a', error('PREFIX option requires BCAST')],
    ['CLIENT TRACKING ON BCAST OPTIN', error('not compatible with BCAST')],
    ['CLIENT TRACKING ON OPTIN OPTOUT', error("can't specify both")],
    ['CLIENT TRACKING ON REDIRECT 99999', error('does not exist')],
    ['CLIENT TRACKING ON REDIRECT', error('syntax error')],
    ['CLIENT CACHING YES', error('only when the client is in tracking mode')],
    ['CLIENT TRACKING ON OPTIN NOLOOP'],
    ['CLIENT TRACKING ON OPTOUT', error("can't switch OPTIN/OPTOUT mode before disabling")],
    ['CLIENT TRACKING ON BCAST', error("can't switch BCAST mode on/off before disabling")],
    ['CLIENT CACHING NO', error('only valid when tracking is enabled in OPTOUT mode.')],
    ['CLIENT CACHING YES'],
    [
      'CLIENT TRACKINGINFO',
      ['flags', ['on', 'optin', 'caching-yes', 'noloop'], 'redirect', 0, 'prefixes', []],
    ],
    ['RESET'],
    ['CLIENT GETREDIR', -1],
  ],
  'refuses prefixes that overlap': [
    ['CLIENT TRACKING ON BCAST PREFIX ab PREFIX a', error("'ab' overlaps with another provided prefix 'a'")],
    ['CLIENT TRACKING ON BCAST PREFIX a PREFIX a', error("'a' overlaps with another provided prefix 'a'")],
    ['CLIENT TRACKING ON BCAST PREFIX b PREFIX ab'],
    ['CLIENT TRACKING ON BCAST PREFIX a', error("'a' overlaps with an existing prefix 'ab'")],
    ['CLIENT TRACKING ON BCAST PREFIX b', error("'b' overlaps with an existing prefix 'b'")],
    ['CLIENT TRACKING ON BCAST'],
    ['CLIENT TRACKING ON BCAST PREFIX z', error("'z' overlaps with an existing prefix ''")],
    ['CLIENT TRACKINGINFO', ['flags', ['on', 'bcast'], 'redirect', 0, 'prefixes', ['', 'ab', 'b']]],
  ],
});

onBoth('tracking', (start) => {
  test('reports a key once for each read', async () => {
    const { cache, writer } = await tracked(await start());
    await cache.run('MGET a b');
    await writer.pipeline([
      ['SET', 'a', 1],
      ['SET', 'a', 2],
      ['SET', 'unread', 1],
    ]);
    expect(await invalidations(cache)).toEqual([['a']]);
    expect(await writer.info('tracking_total_keys')).toBe('1');
  });

  test("a client's own write is reported after the whole reply, unless NOLOOP", async () => {
    const { cache } = await tracked(await start());
    const replies = await cache.pipeline([['GET', 'a'], ['MULTI'], ['INCR', 'a'], ['GET', 'a'], ['EXEC']]);
    expect(replies.at(-1)).toEqual([1, '1']);
    expect(await invalidations(cache)).toEqual([['a']]);
    await cache.pipeline([
      ['CLIENT', 'TRACKING', 'ON', 'NOLOOP'],
      ['INCR', 'a'],
    ]);
    expect(await invalidations(cache)).toEqual([]);
  });

  test.each([
    ['OPTIN', 'YES', 'a'],
    ['OPTOUT', 'NO', 'b'],
  ])('under %s, CACHING %s applies to one command', async (mode, choice, stale) => {
    const { cache, writer } = await tracked(await start(), mode);
    await cache.pipeline([
      ['CLIENT', 'CACHING', choice],
      ['GET', 'a'],
      ['GET', 'b'],
    ]);
    await writer.run('MSET a 1 b 1');
    expect(await invalidations(cache)).toEqual([[stale]]);
  });

  test('BCAST reports unread keys by prefix, together', async () => {
    const { cache, writer } = await tracked(await start(), 'BCAST PREFIX user: NOLOOP');
    await cache.run('SET user:own 1');
    await writer.run('MSET user:1 a user:2 b cart:1 c');
    expect(await invalidations(cache)).toEqual([['user:1', 'user:2']]);
  });

  test('a script tracks what it reads, not the keys that it is given', async () => {
    const { cache, writer } = await tracked(await start());
    await cache.call('EVAL_RO', "return redis.call('get', KEYS[2])", 2, 'a', 'b');
    await writer.run('MSET a 1 b 1');
    expect(await invalidations(cache)).toEqual([['b']]);
  });

  test('FLUSHALL is reported once, as nil', async () => {
    const { cache, writer } = await tracked(await start());
    await writer.pipeline([['SELECT', 1], ['FLUSHALL']]);
    expect(await invalidations(cache)).toEqual([null]);
  });

  test('REDIRECT reaches a RESP2 subscriber, and its loss is reported', async () => {
    const server = await start();
    const listener = await server.connect();
    const id = await listener.run('CLIENT ID');
    await listener.run('SUBSCRIBE __redis__:invalidate');
    const { cache, writer } = await tracked(server, `REDIRECT ${id}`);
    await cache.run('MGET a b');
    await writer.run('SET a 1');
    expect(await listener.next()).toEqual(['message', '__redis__:invalidate', ['a']]);
    await writer.pipeline([
      ['CLIENT', 'KILL', 'ID', id],
      ['SET', 'b', 1],
    ]);
    expect(await cache.next()).toEqual(['tracking-redir-broken', id]);
  });
});

test.each(['NOLOOP', 'BCAST NOLOOP'])(
  'with %s, a key or field is invalidated at its deadline',
  async (mode) => {
    const clock = new ManualClock(1_000_000);
    const { cache } = await tracked(await startMayfly({}, { clock }), mode);
    for (const line of ['SET a 1 PX 10', 'HSET h f 1 g 1', 'HPEXPIRE h 20 FIELDS 1 f', 'GET a', 'HGET h f']) {
      await cache.run(line);
    }
    for (const [time, expected] of [
      [9, []],
      [10, [['a']]],
      [19, []],
      [20, [['h']]],
    ]) {
      clock.set(1_000_000 + time);
      expect(await invalidations(cache), `at ${time} ms`).toEqual(expected);
    }
  },
);

test('NOLOOP does not hide an expiry that the client itself came upon', async () => {
  const clock = new ManualClock(1_000_000);
  const { cache } = await tracked(await startMayfly({}, { clock }), 'NOLOOP');
  for (const line of ['DEBUG SET-ACTIVE-EXPIRE 0', 'SET a 1 PX 10', 'GET a']) await cache.run(line);
  clock.set(1_000_010);
  expect(await cache.run('EXISTS a')).toBe(0);
  expect(await invalidations(cache)).toEqual([['a']]);
});

test('a table that is over its limit invalidates its oldest keys, in several turns', async () => {
  const { cache, writer } = await tracked(await startMayfly());
  const keys = Array.from({ length: 10_000 }, (_, i) => `key:${i}`);
  await cache.call('MGET', ...keys);
  await writer.run('CONFIG SET tracking-table-max-keys 10');
  for (const key of keys.slice(0, -10)) expect((await cache.next())[1][0]).toBe(key);
  expect(await writer.info('tracking_total_keys')).toBe('10');
});

test('a cache that heeds invalidations never holds a stale value', async () => {
  const clock = new ManualClock(1_000_000);
  const { cache, writer } = await tracked(await startMayfly({ 'tracking-table-max-keys': 4 }, { clock }));
  const random = new Random(7);
  const key = () => `k${random.below(6)}`;
  const writes = [
    (step) => `SET ${key()} ${step}`,
    (step) => `SET ${key()} ${step} PX ${1 + random.below(9)}`,
    () => `APPEND ${key()} x`,
    () => `RENAME ${key()} ${key()}`,
    () => `COPY ${key()} ${key()} REPLACE`,
    () => `MOVE ${key()} 1`,
    () => `GETDEL ${key()}`,
    () => ['SWAPDB 0 1', 'FLUSHDB', 'PING', 'PING'][random.below(4)],
  ];
  const cached = new Map();
  const heed = async () => {
    for (const keys of await invalidations(cache))
      for (const name of keys ?? cached.keys()) cached.delete(name);
  };
  let checked = 0;
  for (let step = 0; step < 250; step++) {
    const name = key();
    cached.set(name, await cache.call('GET', name));
    await writer.run(writes[random.below(writes.length)](step));
    clock.set(1_000_000 + step);
    await heed();
    if (cached.size > 0) expect(await writer.call('MGET', ...cached.keys())).toEqual([...cached.values()]);
    checked += cached.size;
  }
  expect(checked).toBeGreaterThan(250);
});

test('a broadcast names only the keys that its client may read', async () => {
  const { connect } = await startMayfly();
  const [admin, wire] = [await connect(), await connect(3)];
  await admin.run('ACL SETUSER app on nopass +@all %R~shown:* %W~* db=0');
  await wire.run('AUTH app any');
  await wire.run('CLIENT TRACKING ON BCAST');
  for (const line of ['SET session:1 v', 'SELECT 1', 'SET shown:2 v', 'SELECT 0']) await admin.run(line);
  await admin.run('MSET session:2 v shown:1 v');
  expect(await wire.next()).toEqual(['invalidate', ['shown:1']]);
});
