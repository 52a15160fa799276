// What clients make the server keep must not fill the JavaScript heap.

import { expect, test } from 'vitest';
import { heapBytesOf } from '../../src/engine/clients/heap-allowance';
import { error } from '../support/cases';
import { startMayflyProcess } from '../support/servers';
import { encode } from '../support/wire';

const start = () => startMayflyProcess({}, ['--max-old-space-size=64']);
const namesFrom = (round, count = 1000) => Array.from({ length: count }, (_, i) => `name:${round}:${i}`);

test('a transaction of a million commands', async () => {
  const server = await start();
  const wire = await server.connect();
  wire.send('CLIENT', 'REPLY', 'OFF');
  wire.send('MULTI');
  wire.socket.write(encode(['INCRBY', 'n', 2]).toString().repeat(1_000_000));
  wire.send('EXEC');
  await wire.run('CLIENT REPLY ON');
  expect(await wire.run('GET n')).toBe('2000000');
});

test.each([
  ['SUBSCRIBE', (names) => ['SUBSCRIBE', ...names], 1000],
  ['PSUBSCRIBE', (names) => ['PSUBSCRIBE', ...names], 1000],
  ['SSUBSCRIBE', (names) => ['SSUBSCRIBE', ...names], 1000],
  ['WATCH', (names) => ['WATCH', ...names], 1],
])('%s without end is refused to that client alone, until it lets go', async (_, request, replies) => {
  const server = await start();
  const [greedy, other] = [await server.connect(), await server.connect()];
  const ask = async (wire, round) => {
    const first = await wire.call(...request(namesFrom(round)));
    for (let i = 1; i < replies && !first.error; i++) await wire.next();
    return first;
  };
  let round = 0;
  while (round < 1000 && !(await ask(greedy, round)).error) round++;
  expect(await ask(greedy, round + 1)).toEqual(error('OOM this client has too many'));
  expect((await ask(other, -1)).error).toBeUndefined();
  await greedy.run('RESET');
  expect((await ask(greedy, 0)).error).toBeUndefined();
});

test('a wait for too many keys is refused', async () => {
  const wire = await (await start()).connect();
  expect(await wire.pipeline([['BLPOP', ...namesFrom(0, 100_000), 0]])).toEqual([error('OOM this client')]);
});

test('a tracking client that reads long keys has the oldest invalidated', async () => {
  const server = await start();
  const [wire, other] = [await server.connect(3), await server.connect()];
  await wire.run('CLIENT TRACKING ON');
  await wire.call('EVAL', "for i = 1, 2000 do redis.call('GET', string.rep('k', 50000) .. i) end", 0);
  expect(Number(await other.info('tracking_total_keys'))).toBeLessThan(1000);
});

test("one client's subscriptions take no more than a quarter of the old generation", async () => {
  const [heapMib, batch] = [96, 1000];
  const wire = await (await startMayflyProcess({}, [`--max-old-space-size=${heapMib}`])).connect();
  const fitting = (heapMib * 2 ** 20) / 4 / heapBytesOf('');
  let reply = [];
  for (let count = 0; count <= fitting && !reply.error; count += batch) {
    reply = await wire.call('SUBSCRIBE', ...Array.from({ length: batch }, (_, i) => count + i));
    for (let i = 1; i < batch && !reply.error; i++) await wire.next();
  }
  expect(reply.error).toMatch(/^OOM this client has too many subscriptions/);
});

test('a request with more words than the heap could hold ends only its own connection', async () => {
  const server = await start();
  const [greedy, other] = [await server.connect(), await server.connect()];
  greedy.socket.write(`*3000001\r\n$3\r\nDEL\r\n${'$1\r\nk\r\n'.repeat(3_000_000)}`);
  await greedy.closed;
  expect(await other.info('errorstat_ERR')).toBe('count=1');
  expect(await other.pipeline(Array(20).fill(['DEL', ...namesFrom(0, 100_000)]))).toEqual(Array(20).fill(0));
});
