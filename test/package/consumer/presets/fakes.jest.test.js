const Redis = require('ioredis');
const { server } = require('mayflydb/jest');
const { createClient } = require('redis');

test.skip('a skipped test changes nothing', () => {});
test.todo('nor does one that is yet to be written');

test('no other file shares the server', async () => {
  expect(await server.call('KEYS', '*')).toStrictEqual([]);
  await expect(server.call('NOPE')).rejects.toThrow('unknown command');
});

test.each([1, 2])('plain fake timers hang neither client (%i)', async () => {
  jest.useFakeTimers();
  expect(await new Redis(process.env.REDIS_URL).incr('n')).toBe(1);
  expect(await (await createClient({ url: process.env.REDIS_URL }).connect()).incr('n')).toBe(2);
  jest.useRealTimers();
});
