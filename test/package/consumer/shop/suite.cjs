// The same tests for each runner, client and clock.

const assert = require('node:assert');

const MINUTE = 60_000;
const clock = process.env.MAYFLY_CLOCK ?? 'real';

module.exports = ({ test, describe, before, after, afterEach }, server, app) => {
  const { redis, mail, mailEvents } = app;
  before(() => redis.call('SET', 'price', 10, 'EX', 60));
  // Both need the server.
  after(async () => {
    assert.strictEqual(await redis.call('GET', 'price'), '10');
    await app.close();
  });
  afterEach(() => server.call('SET', 'litter', 1));

  for (const round of [1, 2]) {
    test(`starts from what was set up (${round})`, async () => {
      assert.strictEqual(await redis.call('INCR', 'price'), 11);
      assert.strictEqual(await server.call('EXISTS', 'litter', 'renewals', 'tries'), 0);
      assert.strictEqual(await server.call('XGROUP', 'CREATECONSUMER', 'orders', 'packers', 'me'), 1);
      if (clock !== 'real') assert.strictEqual(await server.call('PTTL', 'price'), MINUTE);
      server.faults.fail('incr', 'ERR left on');
    });

    test(`sends mail, and hears of it (${round})`, async () => {
      const heard = new Promise((resolve) => mailEvents.once('completed', resolve));
      await mail.add('welcome', { failures: 0 });
      assert.strictEqual((await heard).jobId, '1');
    });

    if (clock !== 'real') {
      test(`renews a hold (${round})`, async () => {
        await app.holdSeat('12A');
        await server.clock.advance(9 * MINUTE);
        assert.strictEqual(await server.call('GET', 'renewals'), '12');
      });
    }

    if (clock === 'fake') {
      test(`delays mail, and tries again (${round})`, async () => {
        const backoff = { type: 'exponential', delay: 10_000 };
        await mail.add('reminder', { failures: 2 }, { delay: MINUTE, attempts: 3, backoff });
        await server.clock.advance(2 * MINUTE);
        assert.strictEqual(String(await server.call('LRANGE', 'tries', 0, -1)), '60000,70000,90000');
      });
    }
  }

  describe('a later group', () => {
    before(() => server.call('SET', 'sale', 1));
    for (const round of [1, 2]) {
      test(`keeps its own set-up (${round})`, async () =>
        assert.strictEqual(await redis.call('INCR', 'sale'), 2));
    }
  });
};
