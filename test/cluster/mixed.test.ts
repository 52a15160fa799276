import { expect, test } from 'vitest';
import { play } from '../support/cases';
import { hasRedis, startMayflyProcess, startRedis, until } from '../support/servers';
import { formCluster, startNode, untilAllSee, untilFollowing, untilUp, viewOf } from './nodes';

const isLeading = (view, { id }) => view[id].flags.includes('master') && view[id].slots.length > 0;

test.skipIf(!hasRedis)('Mayfly and Redis serve in one cluster, and fail over to each other', async () => {
  const kinds = [startMayflyProcess, startRedis, startRedis, startMayflyProcess, startMayflyProcess];
  const nodes = await Promise.all(
    kinds.map((start, i) =>
      startNode(start, { 'cluster-replica-validity-factor': 0, 'cluster-announce-hostname': `h${i}` }),
    ),
  );
  const [mayfly, redisReplica, redis, mayflyReplica, third] = nodes;
  await formCluster([mayfly, redisReplica], [redis, mayflyReplica], [third]);
  const pairs = [
    { key: 'b', primary: mayfly, replica: redisReplica },
    { key: 'c', primary: redis, replica: mayflyReplica },
  ];

  // Extensions pass both ways.
  await untilAllSee(nodes, (view) => nodes.every(({ id }, i) => view[id].address.endsWith(`,h${i}`)));
  for (const { primary, replica } of pairs)
    expect(await replica.wire.run('CLUSTER MYSHARDID')).toBe(await primary.wire.run('CLUSTER MYSHARDID'));

  // Each message comes once: by the bus, and not again by replication.
  for (const { key, primary, replica } of pairs) {
    const [near, far] = [await replica.connect(), await third.connect()];
    await play(near, [[`SSUBSCRIBE ${key}`], ['SUBSCRIBE news']]);
    await play(far, [['SUBSCRIBE news']]);
    const long = 'x'.repeat(1_000_000);
    await play(primary.wire, [[`SPUBLISH ${key} first`], [`PUBLISH news ${long}`], [`SET ${key} 1 EX 1000`]]);
    await play(primary.wire, [['WAIT 1 0', 1], ['PUBLISH news last']]);
    expect(await near.next()).toEqual(['smessage', key, 'first']);
    for (const listener of [near, far]) {
      expect([await listener.next(), await listener.next()]).toEqual(
        [long, 'last'].map((it) => ['message', 'news', it]),
      );
    }
  }

  for (const { key, primary, replica } of pairs) {
    await play(replica.wire, [['CLUSTER FAILOVER', 'OK']]);
    await untilAllSee(nodes, (view) => isLeading(view, replica) && view[primary.id].primary === replica.id);
    await untilFollowing(primary, replica);
    await play(replica.wire, [
      [`INCR ${key}`, 2],
      ['WAIT 1 0', 1],
    ]);
  }

  // The replicas lead now, and are killed in turn. Two voters of three are left each time.
  // With this timeout a busy machine can bring the cluster down for a moment, so each reply is waited for.
  for (const { wire } of nodes) await wire.run('CONFIG SET cluster-node-timeout 1000');
  let alive = nodes;
  for (const { key, primary, replica } of pairs) {
    alive = alive.filter((node) => node !== replica);
    await replica.kill();
    await untilAllSee(alive, (view) => isLeading(view, primary) && view[replica.id].flags.includes('fail'));
    await untilUp(...alive);
    await until(async () => (await primary.wire.run(`GET ${key}`)) === '2');
    await until(async () => (await primary.wire.run(`TTL ${key}`)) > 800);
  }

  // Each comes back as the other kind, on the nodes.conf that it left, and follows whoever has its slots.
  for (const { primary, replica } of pairs) {
    const start = replica === redisReplica ? startMayflyProcess : startRedis;
    const back = await startNode(start, { dir: replica.dir, 'cluster-replica-no-failover': 'yes' });
    expect(back.id).toBe(replica.id);
    await untilFollowing(back, primary);
    await untilAllSee(
      [third],
      (view) => view[back.id].primary === primary.id && view[back.id].link === 'connected',
    );
    expect((await viewOf(back))[third.id].slots).toEqual(['10922-16383']);
  }
});
