// Real processes under a generated load end with the same data. MAYFLY_REPLICATION_ROUNDS=100 runs for longer.

import { describe, expect, test, vi } from 'vitest';
import { expectSameData } from '../differential/compare';
import { Generator } from '../differential/generator';
import { valkeyStringRules } from '../differential/rules/strings';
import { hasRedis, hasValkey, startMayflyProcess, until } from '../support/servers';
import { allRules, sendLoad } from './load';
import { follow, fragileLink, inStep, node, startPromptRedis, startPromptValkey } from './support';

const ROUNDS = Number(process.env.MAYFLY_REPLICATION_ROUNDS ?? 2);
const COMMANDS_PER_ROUND = 2000;
const TIMEOUT_MS = 60_000 + ROUNDS * 5000;
const SPREAD = 12;

/** It is told that its replicas are of the Redis that the tests compare with. */
const startOurs = (settings) => startMayflyProcess({ ...settings, 'repl-redis-version': '8.6' });

/** Redis's lazier expiry may still add to the stream, so a comparison counts only if the stream stood still. */
async function expectSameDigest(first, last, ...between) {
  const [, ours, theirs] = await until(async () => {
    const point = await inStep(first, ...between, last);
    const digests = await Promise.all([first, last].map(({ wire }) => wire.call('DEBUG', 'DIGEST')));
    return point === (await inStep(first, ...between, last)) && [point, ...digests];
  });
  expect(ours).toMatch(/^(?!0{40})[\da-f]{40}$/);
  expect(ours).toBe(theirs);
}

/** Until its expiry gets to it, Redis lists a hash whose fields are all due. A real difference does not go away. */
async function expectSameKeys(replica, primary) {
  await vi.waitFor(() => expectSameData(replica.wire, primary.wire), { timeout: 10_000 });
  await primary.wire.call('SELECT', 0);
}

async function expectNoFailures({ wire }) {
  const stats = await wire.call('INFO', 'commandstats');
  expect(stats.match(/^cmdstat_(?!psync|replconf).*(failed|rejected)_calls=[^0].*/gm)).toBeNull();
  expect(await wire.call('INFO', 'errorstats')).not.toContain('EXECABORT');
}

async function runRounds(primary, rules, check, generator = new Generator(ROUNDS, SPREAD)) {
  for (let round = 0; round < ROUNDS; round++) {
    await sendLoad(primary.wire, rules, generator, COMMANDS_PER_ROUND);
    await check();
  }
}

describe.skipIf(!hasRedis)('a chain', { timeout: TIMEOUT_MS }, () => {
  test.each(['yes', 'no'])(
    'Redis, Mayfly, Redis, with links cut at random (diskless: %s)',
    async (diskless) => {
      const settings = { 'repl-diskless-sync': diskless };
      const [first, middle, last] = await Promise.all(
        [startPromptRedis, startOurs, startPromptRedis].map((start) => node(start, settings)),
      );
      const chance = new Generator(diskless.length);
      const [upper, lower] = await Promise.all([
        fragileLink(first, () => chance.int(1, 30_000)),
        // Redis takes up to a second to come back.
        fragileLink(middle, () => chance.int(1, 120_000)),
      ]);
      await sendLoad(first.wire, allRules(), chance, 500);
      await follow(middle, upper);
      await follow(last, lower);
      await runRounds(first, allRules(), async () => {
        await expectSameDigest(first, last, middle);
        await expectSameKeys(middle, first);
      });
      expect(upper.breaks).toBeGreaterThan(0);
      expect(Number(await first.wire.info('sync_partial_ok'))).toBeGreaterThan(0);
      await expectNoFailures(middle);

      // A chain passes bytes on, so only a new snapshot shows Redis what Mayfly made of them.
      const witness = await node(startPromptRedis);
      await follow(witness, middle);
      await expectSameDigest(first, witness, middle);
    },
  );

  test('Mayfly as the primary of Redis and of Mayfly, which join under load', async () => {
    const [primary, redis, mayfly, witness] = await Promise.all(
      [startOurs, startPromptRedis, startOurs, startPromptRedis].map((start) => node(start)),
    );
    const chance = new Generator(7);
    await primary.wire.call('CONFIG', 'SET', 'expiry-stream', 'expired');
    await primary.wire.call('DEBUG', 'POPULATE', 300);
    await redis.wire.call('REPLICAOF', '127.0.0.1', primary.port);
    const link = await fragileLink(primary, () => chance.int(1, 60_000));
    await mayfly.wire.call('REPLICAOF', '127.0.0.1', link.port);
    await runRounds(primary, allRules(valkeyStringRules), async () => {
      await inStep(primary, redis, mayfly);
      for (const replica of [redis, mayfly]) await expectSameKeys(replica, primary);
    });
    await follow(witness, mayfly);
    await expectSameDigest(redis, witness, primary);
    for (const replica of [redis, mayfly]) await expectNoFailures(replica);
  });
});

test.skipIf(!hasValkey)('Mayfly follows Valkey', { timeout: TIMEOUT_MS }, async () => {
  const [valkey, mayfly] = await Promise.all([node(startPromptValkey), node(startMayflyProcess)]);
  await valkey.wire.run('HSETEX lasting EX 1000 FIELDS 1 f v');
  await follow(mayfly, valkey);
  expect(await mayfly.wire.run('HTTL lasting FIELDS 1 f')).toEqual([expect.toSatisfy((ttl) => ttl > 900)]);
  const ifKeyExists = (g) => [
    'HSETEX',
    g.key('hash'),
    g.pick('NX', 'XX'),
    g.maybe(g.timeOption()),
    'FIELDS',
    1,
    g.member(),
    'v',
  ];
  // Valkey garbles an HSETEX whose key is spelled like one of its options, which a spoiled command can be.
  const generator = Object.assign(new Generator(ROUNDS, SPREAD), { spoil: (words) => words });
  // And it does not pass on a BITFIELD that makes a key but then fails on overflow.
  const pick = generator.pick.bind(generator);
  generator.pick = (...choices) => pick(...choices.filter((it) => it !== 'FAIL'));
  const check = () => inStep(valkey, mayfly).then(() => expectSameKeys(mayfly, valkey));
  await runRounds(valkey, allRules(valkeyStringRules, ifKeyExists, ifKeyExists), check, generator);
  await expectNoFailures(mayfly);
});

test.skipIf(!hasValkey)(
  'Valkey follows Mayfly, and meets no command that fails',
  { timeout: TIMEOUT_MS },
  async () => {
    const [mayfly, valkey] = await Promise.all([node(startMayflyProcess), node(startPromptValkey)]);
    await follow(valkey, mayfly);
    const check = () => inStep(valkey, mayfly).then(() => expectSameKeys(valkey, mayfly));
    await runRounds(mayfly, allRules(valkeyStringRules), check);
    await expectNoFailures(valkey);
  },
);
