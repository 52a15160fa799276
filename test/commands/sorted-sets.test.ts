import { expect, test } from 'vitest';
import { cases, error } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';
import { encode } from '../support/wire';

const numbered = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const pairsOf = (numbers) => numbers.flatMap((i) => [i, `m${i}`]);

cases('sorted sets', {
  'a leaderboard': [
    ['ZADD board 10 ann 25.5 bob 10 cy', 3],
    ['ZINCRBY board 20 cy', '30'],
    ['ZADD board GT CH 5 ann 26 bob', 1],
    ['ZRANGE board 0 1 REV WITHSCORES', ['cy', '30', 'bob', '26']],
    ['ZREVRANK board ann WITHSCORE', [2, '10']],
    ['ZRANGE board (10 +inf BYSCORE LIMIT 1 5', ['cy']],
    ['ZRANGE board -inf +inf BYSCORE LIMIT -1 5', []],
  ],
  'a refused write leaves nothing behind': [
    ['ZADD z 1 a nan b', error('not a valid float')],
    ['ZADD z XX 1 a', 0],
    ['EXISTS z', 0],
    ['ZADD z inf a'],
    ['ZINCRBY z -inf a', error('NaN')],
    ['ZSCORE z a', 'inf'],
  ],
  'a result may replace its own source': [
    ['ZADD z 1 a 2 b 3 c'],
    ['EXPIRE z 1000'],
    ['ZUNIONSTORE z 2 z z', 3],
    ['ZRANGESTORE z z 1 -1', 2],
    ['ZRANGE z 0 -1 WITHSCORES', ['b', '4', 'c', '6']],
    ['TTL z', -1],
  ],
  'only a large set keeps the sign of a zero': [
    ['ZADD z -0 a'],
    ['ZSCORE z a', '0'],
    [`ZADD z -0 ${'n'.repeat(65)} -0 b`],
    ['ZMSCORE z a b', ['0', '-0']],
    ['ZRANGESTORE out z 0 -1', 3],
    [`ZMSCORE out b ${'n'.repeat(65)}`, ['0', '-0']],
  ],
  'a blocking pop in a transaction does not wait': [
    ['MULTI'],
    ['BZPOPMIN z 0'],
    ['BZMPOP 0 1 z MAX'],
    ['EXEC', [null, null]],
  ],
});

cases('geo', {
  'places on Sicily': [
    ['GEOADD sicily 13.361389 38.115556 Palermo 15.087269 37.502669 Catania', 2],
    ['ZSCORE sicily Palermo', '3479099956230698'],
    ['GEOHASH sicily Palermo nowhere', ['sqc8b49rny0', null]],
    ['GEOPOS sicily Palermo', [['13.361389338970184', '38.1155563954963']]],
    ['GEODIST sicily Palermo Catania km', '166.2742'],
    ['GEOSEARCH sicily FROMLONLAT 15 37 BYRADIUS 100 km WITHDIST', [['Catania', '56.4413']]],
  ],
  'the corners of the map': [
    ['GEOADD g 180 85.05112878 ne -180 -85.05112878 sw', 2],
    ['ZRANGE g 0 -1 WITHSCORES', ['sw', '0', 'ne', '13510798882111488']],
    ['GEOPOS g ne', [['180', '85.05112878']]],
    ['GEOADD g 180.1 0 beyond', error('invalid longitude,latitude pair 180.100000,0.000000')],
  ],
});

onBoth('sorted sets', (start) => {
  test('waiting clients are served in the order that they came', async () => {
    const server = await start();
    const writer = await server.connect();
    const waiters = [];
    for (const words of ['BZPOPMAX other z 0', 'BZMPOP 0 1 z MIN COUNT 2', 'BZPOPMIN z 0']) {
      const waiter = await server.connect();
      waiters.push(waiter);
      // One write carries both, so the pop has blocked by the time that PING is answered.
      waiter.socket.write(Buffer.concat([encode(['PING']), encode(words.split(' '))]));
      await waiter.next();
    }
    await writer.run('ZADD z 1 a 2 b 3 c 4 d');
    expect(await Promise.all(waiters.map((waiter) => waiter.next()))).toEqual([
      ['z', 'd', '4'],
      [
        'z',
        [
          ['a', '1'],
          ['b', '2'],
        ],
      ],
      ['z', 'c', '3'],
    ]);
    expect(await writer.run('EXISTS z')).toBe(0);
  });

  test.each(['grows', 'shrinks'])('ZSCAN finds every lasting member of a set that %s', async (change) => {
    const wire = await (await start()).connect();
    await wire.call('ZADD', 'z', ...pairsOf(numbered(0, change === 'grows' ? 300 : 6300)));
    const seen = new Set();
    let cursor = '0';
    for (let from = 300; from === 300 || cursor !== '0'; from += 500) {
      const [next, page] = await wire.call('ZSCAN', 'z', cursor, 'COUNT', 60);
      cursor = next;
      for (const item of page) seen.add(item);
      if (change === 'shrinks') await wire.call('ZREMRANGEBYRANK', 'z', 300, 799);
      else if (from < 6300) await wire.call('ZADD', 'z', ...pairsOf(numbered(from, from + 500)));
    }
    expect(numbered(0, 300).filter((i) => !seen.has(`m${i}`))).toEqual([]);
  });

  test('a set is a listpack for as long as the settings allow, and is scanned whole', async () => {
    const wire = await (await start()).connect();
    await wire.run('CONFIG SET zset-max-listpack-entries 1000 zset-max-listpack-value 100');
    const names = numbered(0, 1000).map((i) => String(i).padEnd(100, '.'));
    await wire.pipeline(names.map((name, i) => ['ZADD', 'z', i, name]));
    expect(await wire.run('OBJECT ENCODING z')).toBe('listpack');
    expect(await wire.run('ZSCAN z 0')).toEqual(['0', names.flatMap((name, i) => [name, String(i)])]);
    await wire.run('ZADD z 0 more');
    await wire.run('ZREMRANGEBYRANK z 1 -1');
    expect(await wire.run('OBJECT ENCODING z')).toBe('skiplist');
  });

  test.each([2, 3])('names and scores of every length are listed whole in RESP%i', async (protocol) => {
    const wire = await (await start()).connect(protocol);
    const names = numbered(0, 110).map((length) => 'n'.repeat(length));
    const scores = names.map(
      (_, i) => (i % 2 ? 1 : -1) * Number('123456789012345'.slice(0, 1 + (i % 15))) * 2 ** -(i % 4),
    );
    await wire.call('ZADD', 'z', ...names.flatMap((name, i) => [scores[i], name]));
    const listed = (await wire.run('ZRANGE z 0 -1 WITHSCORES')).flat();
    const order = listed.filter((_, i) => i % 2 === 0);
    const each = await wire.call('ZMSCORE', 'z', ...order);
    expect(order.toSorted()).toEqual(names);
    expect(listed).toEqual(order.flatMap((name, i) => [name, each[i]]));
  });

  test.each([10, 300, 1000])(
    'ZRANDMEMBER reaches all of %i members, and repeats none unless asked',
    async (size) => {
      const wire = await (await start()).connect();
      await wire.call('ZADD', 'z', ...pairsOf(numbered(0, size)));
      expect(new Set(await wire.call('ZRANDMEMBER', 'z', -size * 60)).size).toBe(size);
      for (const count of [size / 5, size - 1])
        expect(new Set(await wire.call('ZRANDMEMBER', 'z', count)).size).toBe(count);
    },
  );
});

test('results and emptied sets give all their memory back', async () => {
  const { connect, engine } = await startMayfly();
  const { memory } = engine.keyspace.database(0).table.storage;
  const wire = await connect();
  await wire.run('ZADD small 1 m1');
  const before = memory.usedBytes;
  await wire.call('ZADD', 'z', ...pairsOf(numbered(0, 2000)));
  for (const line of [
    'ZUNION 2 z small',
    'ZINTERSTORE a 2 z small',
    'ZDIFFSTORE b 2 z small',
    'ZUNIONSTORE c 1 z WEIGHTS x',
  ]) {
    await wire.run(line);
  }
  expect(
    await wire.pipeline([
      ['ZPOPMAX', 'a'],
      ['ZREMRANGEBYRANK', 'z', 0, -1],
      ['DEL', 'b'],
    ]),
  ).toEqual([['m1', '2'], 2000, 1]);
  await until(() => memory.usedBytes === before);
});

test('pops and places are propagated as plain commands', async () => {
  const { connect, engine } = await startMayfly();
  const wire = await connect();
  await wire.run('ZADD z 1 a 2 b 3 c');
  let stream = '';
  engine.effects.log.toggleSink((block, start, length) => {
    stream += block.bytes.toString('latin1', start, start + length);
  }, true);
  for (const line of [
    'BZPOPMAX none z 0',
    'ZMPOP 1 z MIN COUNT 9',
    'ZPOPMIN z',
    'GEOADD g NX 13.361389 38.115556 p',
    'GEOADD g NX 0 0 p',
  ]) {
    await wire.run(line);
  }
  const commands = stream
    .split(/\*\d+\r\n/)
    .slice(1)
    .map((frame) =>
      frame
        .replace(/\$\d+\r\n/g, '')
        .trim()
        .replaceAll('\r\n', ' '),
    );
  expect(commands).toEqual(['SELECT 0', 'ZPOPMAX z', 'ZPOPMIN z 2', 'ZADD g NX 3479099956230698 p']);
});

test('a queue long enough to be read ahead is popped in order from both ends', async () => {
  const wire = await (await startMayfly()).connect();
  const size = 17_000;
  await wire.pipeline([['ZADD', 'queue', ...pairsOf(numbered(0, size))]]);
  const lowest = numbered(0, 40);
  const highest = numbered(size - 40, size).reverse();
  const replies = await wire.pipeline([
    ...lowest.map(() => ['ZPOPMIN', 'queue']),
    ...highest.map(() => ['ZPOPMAX', 'queue']),
  ]);
  expect(replies).toEqual([...lowest, ...highest].map((i) => [`m${i}`, String(i)]));
});

test('a negative offset selects nothing, in a large set too', async () => {
  const wire = await (await startMayfly()).connect();
  await wire.pipeline(Array.from({ length: 200 }, (_, i) => ['ZADD', 'z', 0, `m${i}`]));
  for (const range of ['-inf +inf BYSCORE', '+inf -inf BYSCORE REV', '- + BYLEX']) {
    expect(await wire.run(`ZRANGE z ${range} LIMIT -2 5`)).toEqual([]);
    expect(await wire.run(`ZRANGESTORE out z ${range} LIMIT -2 5`)).toBe(0);
  }
});
