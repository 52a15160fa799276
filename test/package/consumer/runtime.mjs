// The embedded API and the command, under whichever runtime runs this. Its arguments are how to start that runtime.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';
import { createClient } from 'redis';
import { useModules } from './modules.cjs';

const [runtime, ...flags] = process.argv.slice(2);
const LARGE = 'x'.repeat(8_000_000);

async function embedded() {
  const server = await startServer({ clock: 'manual', 'notify-keyspace-events': 'Ex' });
  const [redis, piped] = [
    new Redis(server.url).on('error', () => {}),
    new Redis({ Connector: server.Connector }),
  ];
  const subscriber = await createClient({ url: server.url }).connect();
  await subscriber.subscribe('__keyevent@0__:expired', async (key) => {
    await redis.incr('renewals');
    await piped.set(key, 1, 'EX', 45);
  });
  await redis.set('lease', 1, 'EX', 45);
  const seeded = await server.snapshot();
  const waiter = new Redis(server.url);
  const popped = waiter.blpop('queue', 5);
  await server.clock.advance(540_000);
  assert.deepEqual([await popped, await server.call('GET', 'renewals')], [null, '12']);
  await Promise.all([subscriber.close(), waiter.quit(), piped.quit()]);

  await server.restore(seeded);
  assert.equal(await redis.eval('return redis.call("PTTL", KEYS[1])', 1, 'lease'), 45_000);
  await redis.set('large', LARGE);
  assert.ok((await redis.mget('large', 'large')).every((value) => value === LARGE));
  assert.match(await redis.info('everything'), /used_memory_rss:[1-9]/);
  await server.faults.goDown();
  await server.faults.comeBack();
  assert.equal(await redis.dbsize(), 2);
  await useModules(server);
  await redis.quit();
  await server.close();
}

/** Runs the work against a server process, which then gets SIGTERM. */
async function served(settings, work) {
  const words = [...flags, 'node_modules/mayflydb/bin/mayflydb.js', '--port', '0', ...settings];
  const child = spawn(runtime, words, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    const port = await new Promise((resolve, reject) => {
      exited.then(() => reject(new Error('The server did not start')));
      createInterface({ input: child.stdout }).on('line', (line) => {
        const found = /Listening on 127.0.0.1:(\d+)/.exec(line);
        if (found) resolve(Number(found[1]));
      });
    });
    const redis = new Redis(port, '127.0.0.1');
    await work(redis).finally(() => redis.disconnect());
  } finally {
    // After Deno's `child.kill`, a child counts as killed however it ends.
    process.kill(child.pid, 'SIGTERM');
  }
  assert.deepEqual(await exited, [0, null]);
}

await embedded();
for (const appendonly of ['no', 'yes']) {
  const settings = ['--dir', mkdtempSync('data-'), '--appendonly', appendonly];
  await served(settings, async (redis) => {
    await redis.multi().hset('user', 'name', 'Ada').set('large', LARGE).set('code', 1, 'PX', 5).exec();
    assert.equal(await redis.blpop('queue', 0.02), null);
  });
  await served(settings, async (redis) => {
    const found = [await redis.hget('user', 'name'), await redis.strlen('large'), await redis.dbsize()];
    assert.deepEqual(found, ['Ada', LARGE.length, 2]);
  });
}
console.log('The server and the embedded API work.');
