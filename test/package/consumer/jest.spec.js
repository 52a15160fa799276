const { once } = require('node:events');
const { Redis } = require('ioredis');
const { useModules } = require('./modules.cjs');

// Before the package is loaded, as `enableGlobally` would.
jest.useFakeTimers({ now: 0 });
const { startServer } = require('mayflydb');

test.each(['real', 'manual', 'date'])('with everything faked, the %s clock does not hang', async (clock) => {
  const server = await startServer({ clock });
  const stream = server.connect();
  stream.write('BLPOP queue 0.01\r\n');
  const reply = once(stream, 'data');
  await once(server, 'command');
  if (clock === 'manual') await server.clock.advance(10);
  if (clock === 'date') jest.advanceTimersByTime(10);
  expect(String(await reply)).toBe('*-1\r\n');
  await server[Symbol.asyncDispose]();
});

test('the first script may come after the modules were reset', async () => {
  const server = await startServer({ listen: false });
  jest.resetModules();
  const stream = server.connect();
  stream.write('EVALSHA 0 0\r\n');
  expect(String(await once(stream, 'data'))).toMatch(/^-NOSCRIPT/);
  await server.close();
});

test('so may the first use of the types of modules and of search', async () => {
  const server = await startServer({ listen: false });
  const call = (...words) => {
    jest.resetModules();
    return server.call(...words);
  };
  await useModules({ call }).finally(() => server.close());
});

test('ioredis and scripts work in the sandbox', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick'] });
  const server = await startServer({ clock: 'date' });
  const redis = new Redis(server.url);
  await redis.set('code', '482913', 'EX', 300);
  expect(await redis.eval('return redis.call("GET", KEYS[1])', 1, 'code')).toBe('482913');
  jest.advanceTimersByTime(300_000);
  expect(await redis.get('code')).toBeNull();
  await redis.quit();
  await server.close();
});
