// Written for ioredis-mock: `Redis` is what the name "ioredis" gives.

const assert = require('node:assert');

module.exports = (test, fakes, Redis) => {
  test('any address will do, and clients of one address share data', async () => {
    const [one, same] = [new Redis(), new Redis({ password: 'unheard', enableOfflineQueue: false })];
    await one.set('a', 1);
    assert.strictEqual(await same.duplicate().incr('a'), 2);
    const far = new Redis('rediss://user:secret@redis.invalid:6380/3');
    assert.match(await far.client('INFO'), / db=3 /);
    assert.strictEqual(await new Redis(6380, 'redis.invalid', { db: 3, lazyConnect: true }).get('a'), null);
  });

  test('data seeds it', async () => {
    const data = { n: 3, user: { name: 'Ada' }, queue: ['a', 'b'], tags: new Set(['x']), none: [] };
    const redis = new Redis({ data, keyPrefix: 'p:' });
    const read = [redis.get('n'), redis.hget('user', 'name'), redis.lpop('queue'), redis.spop('tags')];
    assert.strictEqual(String(await Promise.all(read)), '3,Ada,a,x');
    assert.strictEqual(await new Redis.Cluster([{ host: 'a.invalid' }]).nodes()[0].ping(), 'PONG');
    assert.strictEqual(await new Redis().llen('p:queue'), 1);
  });

  test('fake timers expire keys', async () => {
    fakes.useFakeTimers();
    const redis = new Redis({ db: 1 });
    await redis.set('code', 1, 'EX', 300);
    fakes.advanceTimersByTime(300_000);
    assert.strictEqual(await redis.dbsize(), 0);
    fakes.useRealTimers();
  });

  test('messages and timeouts come, and what is left does not hold the process', async () => {
    const [redis, subscriber] = [new Redis(), new Redis()];
    await redis.set('late', 1, 'EX', 3600);
    assert.strictEqual(await redis.blpop('nothing', 0.01), null);
    await redis.config('SET', 'notify-keyspace-events', 'Ex');
    await subscriber.subscribe('__keyevent@0__:expired');
    redis.set('soon', 1, 'PX', 5);
    assert.strictEqual(
      await new Promise((resolve) => subscriber.on('message', (_, key) => resolve(key))),
      'soon',
    );
  });
};
