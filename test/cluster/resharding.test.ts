import { setTimeout as sleep } from 'node:timers/promises';
import { createCluster } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { Random } from '../../src/base/random';
import { onExpiry } from '../../src/worker';
import { until } from '../support/servers';
import { untilFollowing } from './nodes';
import {
  agreement,
  clientOf,
  fieldsOf,
  finishSlot,
  mayflyNode,
  migrateKeys,
  moveAtomically,
  moveKeyByKey,
  openSlot,
  slotOf,
  startShards,
  untilEqual,
} from './resharding';

const SETTINGS = { 'expiry-stream': 'expired', 'cluster-manual-failover-timeout': 60_000 };
/** The first few are those of the shards' own streams. */
const TAGS = ['expired', '0', '1', '2', '3', 'a', 'b'];
const MOVES = 12;
const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1);

const nameOf = ({ key, field, member }) => [key, field ?? member ?? ''].join('/');

/** Of all the entries that the primaries hold. */
async function recordedExpiries(primaries) {
  const names = [];
  for (const { wire } of primaries) {
    for (const stream of await wire.run('KEYS *expired*')) {
      if (!/^(\{\d+\})?expired/.test(stream)) continue;
      names.push(
        ...(await wire.call('XRANGE', stream, '-', '+')).map(([, words]) => nameOf(fieldsOf(words))),
      );
    }
  }
  return names.sort();
}

function work(client, options) {
  const seen = new Set();
  let running = 0;
  const worker = onExpiry(
    client,
    { stream: 'expired', retryAfterMs: 300, onError() {}, ...options },
    async (expiry) => {
      if (++running === 1) seen.add(nameOf(expiry));
      else seen.add('two at once');
      await undefined;
      running--;
    },
  );
  onTestFinished(() => worker.close());
  return seen;
}

/** Gives names deadlines that come soon, and counts, until it is stopped. */
function startWriting(client, random) {
  const [expected, counts] = [[], new Map()];
  const write = (serial) => {
    const [tag, ttl] = [`{${TAGS[random.below(TAGS.length)]}}`, 1 + random.below(60)];
    const [name, words] = [
      [{ key: `${tag}k${serial}` }, ['SET', `${tag}k${serial}`, 'v', 'PX', ttl]],
      [
        { key: `${tag}hash`, field: `f${serial}` },
        ['HSETEX', `${tag}hash`, 'PX', ttl, 'FIELDS', 1, `f${serial}`, 'v'],
      ],
      [undefined, ['INCR', `${tag}count`]],
    ][random.below(3)];
    if (name) expected.push(nameOf(name));
    else counts.set(words[1], (counts.get(words[1]) ?? 0) + 1);
    return client.call(...words);
  };
  let isStopped = false;
  const done = (async () => {
    for (let serial = 0; !isStopped; await sleep(1))
      await Promise.all([0, 1, 2, 3].map(() => write(serial++)));
  })();
  return async () => {
    isStopped = true;
    await done;
    return { expected: expected.sort(), counts };
  };
}

test.each(Array.from({ length: SEEDS }, (_, seed) => seed + 1))(
  'under writes, moves and failovers, no write is lost and each expiry has one entry, which workers get (seed %i)',
  async (seed) => {
    const random = new Random(seed);
    const shards = await startShards(Array(3).fill([mayflyNode, mayflyNode]), SETTINGS);
    const client = clientOf(shards.flat());
    const rootNodes = [{ url: `redis://127.0.0.1:${shards[0][0].port}` }];
    const seenByGroup = [client, createCluster({ rootNodes })].map((it, i) =>
      work(it, { group: `g${i}`, keepEntries: true }),
    );
    const owners = new Map(TAGS.map((tag) => [tag, Math.floor((slotOf(tag) * 3) / 16_384)]));
    const stopWriting = startWriting(client, new Random(seed));
    for (let move = 1; move <= MOVES; move++) {
      const tag = TAGS[random.below(TAGS.length)];
      const [from, to] = [owners.get(tag), (owners.get(tag) + 1 + random.below(2)) % 3];
      await (move % 2 ? moveAtomically : moveKeyByKey)(shards[from][0], shards[to][0], slotOf(tag));
      owners.set(tag, to);
      await agreement(shards.flat());
      if (move % 5 !== 0) continue;
      const [primary, replica] = shards[to].reverse();
      await primary.wire.run('CLUSTER FAILOVER');
      await untilFollowing(replica, primary);
      await agreement(shards.flat());
    }
    const { expected, counts } = await stopWriting();
    for (const [key, count] of counts) expect(await client.get(key), key).toBe(String(count));
    const primaries = shards.map(([primary]) => primary);
    for (const { engine } of primaries) await until(() => engine.keyspace.nextDeadline === Infinity);
    expect(await recordedExpiries(primaries)).toEqual(expected);
    for (const seen of seenByGroup) {
      await until(() => seen.size >= expected.length);
      expect([...seen].sort()).toEqual(expected);
    }
    for (const [primary, replica] of shards) await untilEqual(primary, replica);
  },
);

test('nodes with no settled slot record expiries too, and a worker that starts later finds them', async () => {
  const [[giver], [rest], [taker]] = await startShards(Array(3).fill([mayflyNode]), SETTINGS);
  const slot = slotOf('b');
  await moveAtomically(taker, rest, 10_922, 16_383);
  await moveAtomically(giver, rest, 0, slot - 1);
  await moveAtomically(giver, rest, slot + 1, 5460);
  await agreement([giver, rest, taker]);
  await giver.wire.run('MSET {b}1 v {b}2 v {b}3 v');
  await openSlot(giver, taker, slot);
  await giver.wire.run('EXPIRE {b}1 0');
  expect(await migrateKeys(giver, taker, ['{b}2', ...(await giver.wire.run('KEYS *expired*'))])).toBe('OK');
  await taker.wire.pipeline([['ASKING'], ['EXPIRE', '{b}2', 0]]);
  await giver.wire.run('EXPIRE {b}3 0');
  await finishSlot(giver, taker, slot);
  expect(await recordedExpiries([taker])).toEqual(['{b}1/', '{b}2/', '{b}3/']);
  const seen = work(clientOf([rest]));
  await until(async () => (await recordedExpiries([taker])).length === 0);
  expect(seen.size).toBe(3);
});

test('workers go on after the death of the one node that their clients were given', async () => {
  const [[first, heir], [other]] = await startShards([[mayflyNode, mayflyNode], [mayflyNode]], SETTINGS);
  const clients = [
    clientOf([first]),
    createCluster({ rootNodes: [{ url: `redis://127.0.0.1:${first.port}` }] }),
  ];
  const seenByGroup = clients.map((client, i) => work(client, { group: `g${i}`, keepEntries: true }));
  const expireAt = async ({ wire }, key) => {
    expect(await wire.call('SET', key, 'v', 'PX', 1)).toBe('OK');
    for (const seen of seenByGroup) await until(() => seen.has(nameOf({ key })));
  };
  await expireAt(first, '{b}before');
  await first.server.close();
  await heir.wire.run('CLUSTER FAILOVER TAKEOVER');
  await agreement([heir, other]);
  await expireAt(heir, '{b}after');
  await expireAt(other, '{a}after');
});
