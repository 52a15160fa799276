// INCREX is newer than the reference.

import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { Generator } from '../differential/generator';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

const START = 1_800_000_000_000;
const [MIN, MAX] = [-(2n ** 63n), 2n ** 63n - 1n];

async function setUp(protocol = 2) {
  const server = await startMayfly({ 'notify-keyspace-events': 'EA' }, { clock: new ManualClock(START) });
  return { ...server, client: await server.connect(protocol) };
}

test.each([
  ['BYINT', (g) => BigInt(g.int(-9, 9)) + g.pick(0n, 0n, 2n ** 53n, MAX - 9n, MIN + 9n), String],
  ['BYFLOAT', (g) => BigInt(g.int(-999, 999) * g.pick(1, 100)), (cents) => String(Number(cents) / 100)],
])('INCREX %s agrees with exact arithmetic', async (option, numberOf, textOf) => {
  const { client } = await setUp();
  const g = new Generator(1);
  for (let round = 0; round < 400; round++) {
    const [value, amount, ...bounds] = g.some(4, 4, () => numberOf(g));
    bounds.sort((a, b) => Number(a - b));
    const [low, high] = [g.maybe('LBOUND', bounds[0]), g.maybe('UBOUND', bounds[1])];
    const saturate = g.maybe('SATURATE');
    const [lowest, highest, sum] = [low[1] ?? MIN, high[1] ?? MAX, value + amount];
    const capped = [lowest, sum, highest].sort((a, b) => Number(a - b))[1];
    const result = capped === sum || saturate.length > 0 ? capped : value;
    const words = [option, amount, ...low, ...high, ...saturate].map((it) =>
      typeof it === 'bigint' ? textOf(it) : it,
    );
    await client.call('SET', 'n', textOf(value));
    const reply = await client.frame('INCREX', 'n', ...words);
    const fits = result - value >= MIN && result - value <= MAX;
    expect(fits ? reply.value.map((it) => it.value) : reply.value, `${value} ${words}`).toEqual(
      fits ? [textOf(result), textOf(result - value)] : 'ERR applied increment would overflow',
    );
    expect(await client.run('GET n')).toBe(textOf(fits ? result : value));
  }
});

test('decimals keep all their digits, as doubles in RESP3', async () => {
  const { client } = await setUp(3);
  await client.run('SET n 100');
  expect((await client.frame('INCREX', 'n', 'BYFLOAT', '1e-17', 'LBOUND', '-inf')).value).toEqual([
    { type: ',', value: '100.00000000000000001' },
    { type: ',', value: '0.00000000000000001' },
  ]);
});

test('its deadline options, their events, and what is propagated', async () => {
  const { client, connect, engine } = await setUp();
  const listener = await connect();
  await listener.run('PSUBSCRIBE __keyevent*');
  let log = '';
  const sink = (block, at, length) => {
    log += block.bytes
      .toString('latin1', at, at + length)
      .replace(/[*$]\d+\r\n/g, '')
      .replaceAll('\r\n', ' ');
  };
  engine.effects.log.toggleSink(sink, true);
  for (const [line, reply, ttl, events, logged] of [
    ['UBOUND 0 EX 9', [0, 0], -2, [], ''],
    ['EX 9 ENX', [1, 1], 9000, ['incrby', 'expire'], `SELECT 0 SET n 1 PXAT ${START + 9000} `],
    ['PXAT 1 ENX', [2, 1], 9000, ['incrby'], 'SET n 2 KEEPTTL '],
    ['UBOUND 2 PERSIST', [2, 0], 9000, [], ''],
    [
      'BYFLOAT 2 UBOUND 3 SATURATE PX 5',
      ['3', '1'],
      5,
      ['incrbyfloat', 'expire'],
      `SET n 3 PXAT ${START + 5} `,
    ],
    ['PERSIST', [4, 1], -1, ['incrby', 'persist'], 'SET n 4 '],
    ['EXAT 1', [5, 1], -2, ['del'], 'DEL n '],
    ['EXAT 1', [1, 1], -2, [], ''],
  ]) {
    log = '';
    await play(client, [
      [`INCREX n ${line}`, reply],
      ['PTTL n', ttl],
    ]);
    expect(log, line).toBe(logged);
    await client.run('PUBLISH __keyevent:end x');
    for (const event of [...events, 'end'])
      expect((await listener.next())[2].split(':')[1], line).toBe(event);
  }
});

test('a faulty INCREX changes nothing', async () => {
  const { client } = await setUp();
  const twice = ['BYINT 1 BYFLOAT 1', 'LBOUND 0 LBOUND 0', 'SATURATE SATURATE', 'EX 1 PX 1', 'ENX ENX EX 1'];
  await play(client, [
    ...[...twice, 'EX 1 PERSIST', 'PERSIST EX 1', 'ENX PERSIST', 'BYINT', 'x'].map((it) => [
      `INCREX n ${it}`,
      error('syntax'),
    ]),
    ['INCREX n ENX', error('requires an expiration')],
    ['INCREX n EX 0', error('invalid expire time')],
    ['INCREX n BYINT 1.5', error('Increment is not an integer')],
    ['INCREX n UBOUND 1.5', error('UBOUND is not an integer')],
    ['INCREX n BYFLOAT inf', error('cannot be Infinity')],
    ['INCREX n LBOUND 2 UBOUND 1', error("can't be greater")],
    ['EXISTS n', 0],
    ['SET n inf'],
    ['INCREX n', error('not an integer')],
    ['INCREX n BYFLOAT 1', error('value cannot be Infinity')],
    ['RPUSH list a'],
    ['INCREX list', error('WRONGTYPE')],
  ]);
});
