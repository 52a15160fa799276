import { afterEach, describe, expect, test, vi } from 'vitest';
import { error, play } from '../support/cases';
import { until } from '../support/servers';
import { embed } from './support';

const EVENTS = { 'notify-keyspace-events': 'Exh' };

describe('the manual clock', () => {
  test('expires a key at exactly its TTL, and has delivered the event by then', async () => {
    const { server, wire, ioredis } = await embed({ clock: 'manual', ...EVENTS });
    const heard = [];
    await ioredis(server.url)
      .on('message', (_, key) => heard.push(key))
      .subscribe('__keyevent@0__:expired');
    await wire.run('SET code 1 EX 300');
    await server.clock.advance(299_999);
    expect([await wire.run('PTTL code'), heard]).toEqual([1, []]);
    await server.clock.advance(1);
    expect(heard).toEqual(['code']);
  });

  test('takes keys, fields and timeouts in deadline order', async () => {
    const { server, wire, connect } = await embed({ clock: 'manual', ...EVENTS });
    const [listener, blocked] = [await connect(), await connect()];
    await listener.run('SUBSCRIBE __keyevent@0__:expired __keyevent@0__:hexpired __keyevent@1__:expired');
    await listener.next();
    await listener.next();
    await play(wire, [
      ['SET last 1 PX 4000'],
      ['HSETEX third PX 3000 FIELDS 1 f v'],
      ['SELECT 1'],
      ['SET first 1 PX 1000'],
    ]);
    const timedOut = blocked.run('BLPOP queue 2');
    await server.clock.advance(1999);
    expect(await wire.info('blocked_clients')).toBe('1');
    await server.clock.advance(10_000);
    expect(await timedOut).toBeNull();
    for (const key of ['first', 'third', 'last']) expect((await listener.next())[2]).toBe(key);
  });

  test('finishes a mass expiry, and its subscriber has every event', async () => {
    const { server, wire, ioredis } = await embed({ clock: 'manual', ...EVENTS });
    let heard = 0;
    await ioredis(server.url)
      .on('message', () => heard++)
      .subscribe('__keyevent@0__:expired');
    await wire.pipeline(Array.from({ length: 30_000 }, (_, i) => ['SET', i, 1, 'PX', i % 2 ? i : 5]));
    await server.clock.advance(30_000);
    expect(heard).toBe(30_000);
  });

  test('steps to the next deadline that still stands', async () => {
    const { server, wire, connect } = await embed({ clock: 'manual' });
    const start = await server.clock.set(new Date('2020-01-01'));
    await play(wire, [['SET a 1 PX 10'], ['SET b 1 PX 30'], ['DEL a']]);
    (await connect()).send('BLPOP', 'queue', 0.02);
    const stops = await Promise.all([server.clock.next(), server.clock.next(), server.clock.next()]);
    expect(stops.map((time) => time - start)).toEqual([20, 30, 30]);
    expect(await wire.run('TIME')).toEqual([String(start / 1000), '30000']);
    expect(await wire.run('XADD s * f v')).toBe(`${server.clock.now}-0`);
  });

  test('refuses what is no time, and a clock that is not manual', async () => {
    const { server } = await embed({ clock: 'manual' });
    for (const ms of [-1, 0.5, NaN, '5', undefined, 8.64e15])
      await expect(server.clock.advance(ms)).rejects.toThrow(RangeError);
    await expect(server.clock.set(new Date('never'))).rejects.toThrow(RangeError);
    const real = await embed();
    await expect(real.server.clock.advance(1)).rejects.toThrow("clock: 'manual'");
    expect(await real.wire.run('MAYFLY CLOCK NOW')).toEqual(error('--clock manual'));
  });

  test('moves over the wire, in order with the commands around it', async () => {
    const { wire } = await embed({ clock: 'manual' });
    const lines = [
      'MAYFLY CLOCK SET 1000',
      'SET a 1 PX 50',
      'SET b 1 PX 70',
      'MAYFLY CLOCK ADVANCE 50',
      'KEYS *',
    ];
    expect(await wire.pipeline(lines.map((line) => line.split(' ')))).toEqual([
      1000,
      'OK',
      'OK',
      1050,
      ['b'],
    ]);
    await play(wire, [
      ['mayfly clock next', 1070],
      ['MAYFLY CLOCK NOW', 1070],
      ['MAYFLY CLOCK ADVANCE -1', error('from 0')],
      ['MAYFLY CLOCK ADVANCE 8640000000000000', error('last valid date')],
      ['MAYFLY CLOCK REWIND 1', error('syntax')],
      ['MULTI'],
      ['MAYFLY CLOCK ADVANCE 1', error('not allowed inside a transaction')],
    ]);
  });
});

describe('under fake timers', () => {
  afterEach(() => vi.useRealTimers());

  test.each([true, false])('the real clock goes on (listen: %s)', async (listen) => {
    vi.useFakeTimers({ now: 0 });
    const { wire } = await embed({ listen });
    await wire.run('SET a 1 PX 5');
    expect(await wire.run('BLPOP queue 0.01')).toBeNull();
    expect(await wire.run('GET a')).toBeNull();
    expect(vi.getTimerCount()).toBe(0);
  });

  test('the manual clock moves', async () => {
    vi.useFakeTimers();
    const { server, wire } = await embed({ clock: 'manual' });
    await wire.run('SET a 1 PX 5');
    await server.clock.advance(5);
    expect(await wire.run('GET a')).toBeNull();
  });

  test('the date clock moves with them', async () => {
    vi.useFakeTimers();
    const { wire, connect } = await embed({ clock: 'date', ...EVENTS });
    const [listener, blocked] = [await connect(), await connect()];
    await listener.run('SUBSCRIBE __keyevent@0__:expired');
    await wire.run('SET a 1 EX 60');
    const popped = blocked.run('BLPOP queue 61');
    await until(async () => (await wire.info('blocked_clients')) === '1');
    vi.advanceTimersByTime(60_000);
    expect((await listener.next())[2]).toBe('a');
    vi.advanceTimersByTime(1000);
    expect(await wire.run('RPUSH queue late')).toBe(1);
    expect(await popped).toBeNull();
  });
});
