// Who is online, the most recently active first. Each heartbeat is one command, and there is no clean-up job: a user
// who has been silent for half a minute leaves the list, and the room hears of it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';

const SECOND = 1000;

/** The score is the time of the heartbeat, and the deadline moves on with each one. */
async function heartbeat(redis, room, user, now) {
  await redis.call('ZADDEX', `online:${room}`, 'EX', 30, 'MEMBERS', 1, now, user);
}

function online(redis, room) {
  return redis.zrange(`online:${room}`, 0, 49, 'REV');
}

test('a user who stops sending heartbeats goes offline', async (t) => {
  // I is the channel for each member, and z the events of sorted sets.
  const server = await startServer({ clock: 'manual', 'notify-keyspace-events': 'Iz' });
  const [redis, listener] = [new Redis(server.url), new Redis(server.url)];
  t.after(() => Promise.all([redis.quit(), listener.quit()]).then(() => server.close()));

  await heartbeat(redis, 'lobby', 'user:1', server.clock.now);
  await heartbeat(redis, 'lobby', 'user:2', server.clock.now);
  await server.clock.advance(20 * SECOND);
  await heartbeat(redis, 'lobby', 'user:1', server.clock.now);
  assert.deepEqual(await online(redis, 'lobby'), ['user:1', 'user:2']);

  await listener.subscribe('__subkeyspaceitem@0__:online:lobby\nuser:2');
  const news = once(listener, 'message');
  await server.clock.advance(10 * SECOND);
  assert.equal((await news)[1], 'zexpired');
  assert.deepEqual(await online(redis, 'lobby'), ['user:1']);
  assert.equal(await redis.zcard('online:lobby'), 1);

  // An empty room leaves no key behind.
  await server.clock.advance(20 * SECOND);
  assert.equal(await redis.exists('online:lobby'), 0);
});
