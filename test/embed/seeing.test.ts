import { expect, test } from 'vitest';
import { embed } from './support';

const start = async () => (await embed({ clock: 'manual', listen: false })).server;

test('why gives the last removal as an object, and reset forgets it', async () => {
  const server = await start();
  await server.call('HSETEX', 'h', 'PX', 5, 'FIELDS', 1, 'é', 'v');
  await server.call('MSET', 'k', 1, 'k', 2);
  const time = await server.clock.advance(5);
  expect(await server.why('h')).toEqual({
    cause: 'expired',
    removed: 'key',
    member: 'é',
    time,
    deadline: time,
  });
  expect(await server.why('k')).toMatchObject({
    cause: 'overwritten',
    command: 'mset',
    clientId: expect.any(Number),
  });
  await server.reset();
  expect(await server.why('h')).toBeUndefined();
});

test('deadlines follows the cursor as far as it takes', async () => {
  const server = await start();
  const { now } = server.clock;
  await server.call('EVAL', "for i = 1, 3000 do redis.call('SET', 'k' .. i, 'v', 'PX', i) end", 0);
  await server.call('SADDEX', 'online', 'PX', 9000, 'MEMBERS', 1, 'amy');
  expect(await server.deadlines({ count: 1 })).toEqual([{ key: 'k1', type: 'string', time: now + 1 }]);
  expect(await server.deadlines({ match: 'on*' })).toEqual([
    { key: 'online', type: 'set', member: 'amy', time: now + 9000 },
  ]);
  expect(await server.deadlines({ withinMs: 25, count: Infinity })).toHaveLength(25);
});
