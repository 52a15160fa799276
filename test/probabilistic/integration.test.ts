import Redis from 'ioredis';
import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { ruleFor } from '../../src/features/replication/foreign/commands';
import { Args } from '../../src/resp/args';
import { CATALOG } from '../../src/server';
import { runAll } from '../persistence/support';
import { error, play } from '../support/cases';
import { changes, creations, KEYS, scripts, start } from './support';

scripts({
  'the module is listed, and each type is an ACL category': [
    ['MODULE LIST', expect.arrayContaining([['name', 'bf', 'ver', 80602, 'path', '', 'args', []]])],
    ['COMMAND LIST FILTERBY MODULE bf', expect.objectContaining({ length: 52 })],
    [
      'COMMAND INFO bf.exists',
      [
        expect.arrayContaining([
          ['readonly', 'module', 'fast'],
          ['@read', '@slow', '@bloom'],
        ]),
      ],
    ],
    ['ACL SETUSER app on nopass ~app:* +@bloom +@cms -@topk +@tdigest -@cuckoo'],
    ['AUTH app any'],
    ['BF.ADD app:b a', 1],
    ['CF.ADD app:c a', error('NOPERM')],
    ['CMS.MERGE app:m 1 secret', error('NOPERM')],
    ['TDIGEST.MERGE app:d 1 secret', error('NOPERM')],
  ],
  'a write that returns counts or items needs leave to read': [
    ['ACL SETUSER feeder on nopass %W~* +@all'],
    ['AUTH feeder any'],
    ['BF.ADD b a', 1],
    ['CMS.INCRBY m a 0', error('NOPERM')],
    ['TOPK.ADD k a', error('NOPERM')],
    ['TOPK.INCRBY k a 9', error('NOPERM')],
  ],
});

test('keys can be renamed, moved and given deadlines, but not copied, as in Redis', async () => {
  const { wire } = await start();
  await runAll(wire, [...creations(false), ...changes(1)]);
  for (const key of KEYS) {
    await play(wire, [
      [`COPY ${key} twin`, error('not supported for this module key')],
      [`EXPIRE ${key} 1000`, 1],
      [`OBJECT ENCODING ${key}`, 'raw'],
      [`RENAME ${key} "a longer name"`, 'OK'],
      [`RENAME "a longer name" ${key}`, 'OK'],
      [`MOVE ${key} 1`, 1],
    ]);
  }
  await runAll(wire, [['SELECT', 1], ...changes(2)]);
});

test('a write breaks a WATCH, and its only event is that of a new key', async () => {
  const { wire, connect } = await start({ 'notify-keyspace-events': 'EAn' });
  const [watcher, listener] = [await connect(), await connect()];
  await listener.run('PSUBSCRIBE *');
  await runAll(wire, creations(false));
  for (const words of changes(1).filter(([name]) => name !== 'CF.DEL')) {
    await watcher.call('WATCH', words[1]);
    await wire.call(...words);
    await play(watcher, [['MULTI'], ['EXEC', null]]);
  }
  listener.send('PING');
  for (const key of KEYS) expect((await listener.next()).slice(2)).toEqual(['__keyevent@0__:new', key]);
  expect(await listener.next()).toEqual(['pong', '']);
});

test.each([
  ['CMS.INCRBY m -a 1', '7.2'],
  ['CMS.INCRBY m a 1 b -1', '8.12'],
  ['CMS.INITBYDIM m 5 5 CELL_SIZE 1', '8.12'],
])('%j needs Redis %s with the module', (line, version) => {
  const args = Args.of(line.split(' '));
  expect(ruleFor(CATALOG.registry.resolve(args))(args)).toEqual({ Redis: version, module: 'bf' });
});

test.each([2, 3])("node-redis's calls work in RESP%i", async (RESP) => {
  const client = await createClient({ url: `redis://127.0.0.1:${(await start()).port}`, RESP }).connect();
  onTestFinished(() => client.destroy());
  const { bf, cf, cms, topK, tDigest } = client;
  expect(await bf.insert('b', ['a', 'a'], { CAPACITY: 50, ERROR: 0.001, NONSCALING: true })).toEqual([
    true,
    false,
  ]);
  expect(await bf.info('b')).toMatchObject({ Capacity: 50, 'Number of items inserted': 1 });
  await cf.reserve('c', 100, { BUCKETSIZE: 4 });
  expect([await cf.addNX('c', 'a'), await cf.del('c', 'a'), await cf.exists('c', 'a')]).toEqual([
    true,
    true,
    false,
  ]);
  await cms.initByDim('m', 100, 3, { CELL_SIZE: 2 });
  expect(await cms.incrBy('m', { item: 'a', incrementBy: 3 })).toEqual([3]);
  await cms.merge('m', [{ name: 'm', weight: 2 }]);
  expect(await cms.info('m')).toMatchObject({ width: 100, count: 6 });
  await topK.reserve('t', 1);
  expect(await topK.add('t', ['a', 'a'])).toEqual([null, null]);
  expect(await topK.listWithCount('t')).toEqual([{ item: 'a', count: 2 }]);
  expect(await topK.info('t')).toMatchObject({ k: 1, decay: 0.9 });
  await tDigest.create('d', { COMPRESSION: 50 });
  expect(await tDigest.min('d')).toBeNaN();
  await tDigest.add('d', [1, 2, 3]);
  expect(await tDigest.byRank('d', [1, 9])).toEqual([2, Infinity]);
});

test("ioredis's calls work, with binary chunks too", async () => {
  const client = new Redis((await start()).port, '127.0.0.1');
  onTestFinished(() => client.disconnect());
  await client.call('BF.MADD', 'b', 'a', 'é');
  const chunkAfter = (iterator) => client.callBuffer('BF.SCANDUMP', 'b', iterator);
  for (let chunk = await chunkAfter(0); chunk[0] !== 0; chunk = await chunkAfter(chunk[0]))
    await client.call('BF.LOADCHUNK', 'twin', ...chunk);
  expect((await client.call('BF.MEXISTS', 'twin', 'é', 'e')).map(Number)).toEqual([1, 0]);
});
