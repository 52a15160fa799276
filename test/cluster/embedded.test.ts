import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startCluster } from '../../src';
import { error, play } from '../support/cases';
import { Wire } from '../support/wire';

async function start(options = {}) {
  const cluster = await startCluster({ shards: 3, replicas: 1, clock: 'manual', ...options });
  onTestFinished(() => cluster.close());
  return cluster;
}

async function connect({ port }) {
  const wire = await Wire.connect(port);
  onTestFinished(() => wire.close());
  return wire;
}

function ioredisFor({ seeds }, redisOptions = {}) {
  const redis = new Cluster(seeds, { redisOptions, retryDelayOnFailover: 1, retryDelayOnClusterDown: 1 });
  onTestFinished(() => redis.disconnect());
  return redis.on('error', () => {});
}

const living = ({ nodes }) => nodes.filter(({ isAlive }) => isAlive);
const askAll = (cluster, ...words) => Promise.all(living(cluster).map(({ server }) => server.call(...words)));
const statesOf = async (cluster) =>
  (await askAll(cluster, 'CLUSTER', 'INFO')).map((it) => /state:(\w+)/.exec(it)[1]);

/** The ports of each range of slots, which all live nodes must agree on. */
async function agreedPorts(cluster) {
  const [first, ...others] = await askAll(cluster, 'CLUSTER', 'SLOTS');
  for (const slots of others) expect(slots).toEqual(first);
  return first.map(([, , ...nodes]) => nodes.map(([, port]) => port));
}

test('a cluster starts whole, and serves both clients', async () => {
  const cluster = await start();
  const { nodes, primaries } = cluster;
  expect(await statesOf(cluster)).toEqual(Array(6).fill('ok'));
  expect(await agreedPorts(cluster)).toEqual([0, 1, 2].map((i) => [nodes[i].port, nodes[i + 3].port]));
  expect(primaries.map(({ slots }) => slots)).toEqual([[[0, 5460]], [[5461, 10_922]], [[10_923, 16_383]]]);
  expect(nodes[4]).toMatchObject({ role: 'replica', primary: nodes[1], slots: [] });
  expect([cluster.slotOf('a'), cluster.ownerOf('a'), cluster.ownerOf(0)]).toEqual([
    15_495,
    nodes[2],
    nodes[0],
  ]);

  const other = await createCluster({ rootNodes: cluster.seeds }).connect();
  onTestFinished(() => other.destroy());
  await ioredisFor(cluster).set('a', '1');
  expect(await other.get('a')).toBe('1');
});

test('all nodes have one clock, whose moves stop for clients on any and fail no node', async () => {
  const cluster = await start();
  const [listener, redis] = [await connect(cluster.nodes[5]), ioredisFor(cluster)];
  const startedAt = cluster.clock.now;
  await play(listener, [['SUBSCRIBE news']]);
  await redis.set('c', '1', 'PX', 5000);
  await redis.set('a', '1', 'PX', 9000);
  const waiter = await connect(cluster.ownerOf('a'));
  const relayed = waiter.run('BLPOP {a}list 7').then(() => waiter.run('PUBLISH news late'));
  const heardAt = listener.next().then(() => cluster.clock.now - startedAt);

  expect((await cluster.clock.next()) - startedAt).toBe(5000);
  await cluster.clock.advance(100 * 365 * 86_400_000);
  await relayed;
  expect(await heardAt).toBe(7000);
  expect(await askAll(cluster, 'DBSIZE')).toEqual(Array(6).fill(0));
  expect((await askAll(cluster, 'CLUSTER', 'NODES')).join()).not.toContain('fail');
});

test('all nodes follow a faked date', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const cluster = await start({ clock: 'date' });
  await cluster.ownerOf('a').server.call('SET', 'a', '1', 'PX', 1000);
  await cluster.kill(cluster.ownerOf('a'));
  await cluster.clock.advance(999);
  expect(await cluster.ownerOf('a').server.call('PTTL', 'a')).toBe(1);
});

test('a killed primary is replaced with no time gone, and comes back as a replica', async () => {
  const cluster = await start({ requirepass: 'hush' });
  const redis = ioredisFor(cluster, { password: 'hush' });
  const [old, , , heir] = cluster.nodes;
  await redis.set('b', '1', 'PX', 1000);
  await cluster.kill(old);
  expect([old.isAlive, cluster.ownerOf('b')]).toEqual([false, heir]);
  expect((await agreedPorts(cluster))[0]).toEqual([heir.port]);
  expect(await redis.pttl('b')).toBe(1000);
  await cluster.clock.advance(1);

  await cluster.restart(old);
  expect((await agreedPorts(cluster))[0]).toEqual([heir.port, old.port]);
  await cluster.kill(heir);
  expect(await old.server.call('PTTL', 'b')).toBe(999);
  await cluster.moveSlot('b', cluster.primaries[1]);
  expect(await redis.pttl('b')).toBe(999);

  await cluster.kill(old);
  expect(await statesOf(cluster)).toEqual(Array(4).fill('fail'));
  await cluster.restart(old);
  expect(await statesOf(cluster)).toEqual(Array(5).fill('ok'));
});

test('failovers, there and back, lose none of the writes that go on meanwhile', async () => {
  const cluster = await start({ shards: 1, replicas: 2 });
  const redis = ioredisFor(cluster);
  let [count, isDone] = [await redis.incr('n'), false];
  const writing = (async () => {
    while (!isDone) expect(await redis.incr('n')).toBe(++count);
  })();
  for (const node of [1, 0, 2].map((i) => cluster.nodes[i])) {
    expect(await cluster.failover(node)).toBe(node);
    expect(node.replicas).toHaveLength(2);
  }
  isDone = true;
  await writing;
  await cluster.whenSettled();
  for (const node of cluster.nodes) await play(await connect(node), [['READONLY'], ['GET n', String(count)]]);
});

test('a primary that is cut off goes down and is replaced; a replica that is cut off falls behind', async () => {
  const cluster = await start();
  const [primary, , , replica] = cluster.nodes;
  await cluster.cut(primary, replica);
  await primary.server.call('SET', 'b', '1');
  await cluster.whenSettled();
  expect([cluster.ownerOf('b'), await replica.server.call('DBSIZE')]).toEqual([primary, 0]);
  await expect(cluster.failover(replica)).rejects.toThrow(/Master is down|was not elected/);
  await cluster.heal(replica);
  expect(await replica.server.call('DBSIZE')).toBe(1);

  await cluster.cut(primary);
  expect(await statesOf(cluster)).toEqual(['fail', ...Array(5).fill('ok')]);
  expect(cluster.ownerOf('b')).toBe(replica);
  await cluster.heal();
  expect((await agreedPorts(cluster))[0]).toEqual([replica.port, primary.port]);
});

test('a spare replica moves to a primary that has lost its own', async () => {
  const cluster = await start({ replicas: 2 });
  for (const replica of cluster.nodes[0].replicas) await cluster.kill(replica);
  expect((await agreedPorts(cluster)).map(({ length }) => length - 1).sort()).toEqual([1, 1, 2]);
});

test('a slot that is held half-way gives ASK and TRYAGAIN, and then MOVED', async () => {
  const cluster = await start();
  const [source, target] = cluster.primaries;
  const wire = await connect(source);
  await play(wire, [['MSET b 1 {b}2 2'], ['HSETEX {b}h PX 500 FIELDS 1 f v']]);
  const move = await cluster.beginSlotMove('b', target, { keys: ['b'] });
  await play(wire, [
    ['GET b', { error: `ASK 3300 127.0.0.1:${target.port}` }],
    ['GET {b}2', '2'],
    ['MGET b {b}2', error('TRYAGAIN')],
  ]);
  await move.finish();
  await play(wire, [['GET {b}2', { error: `MOVED 3300 127.0.0.1:${target.port}` }]]);
  expect((await agreedPorts(cluster))[1][0]).toBe(target.port);
  await play(await connect(target.replicas[0]), [['READONLY'], ['HPTTL {b}h FIELDS 1 f', [500]]]);
});

test('what cannot be done is refused in words', async () => {
  await expect(startCluster({ shards: 0 })).rejects.toThrow('shards: expected a whole number of at least 1');
  await expect(startCluster({ dir: '.' })).rejects.toThrow("takes no 'dir'");
  await expect(startCluster({ shard: 2 })).rejects.toThrow("Unknown option 'shard'");
  const cluster = await start({ replicas: 0, seed: 1 });
  const [first] = cluster.nodes;
  expect((await start({ replicas: 0, seed: 1 })).nodes[0].id).toBe(first.id);
  await expect(cluster.failover(first)).rejects.toThrow('has no replica');
  await expect(cluster.restart(first)).rejects.toThrow('is alive');
  await expect(cluster.moveSlot(0, first)).rejects.toThrow('has slot 0 already');
  await expect(cluster.moveSlot(16_384, first)).rejects.toThrow(RangeError);
  await expect(cluster.kill(first.server)).rejects.toThrow("one of this cluster's nodes");
  await cluster.close();
  await expect(cluster.kill(first)).rejects.toThrow('closed');
});

test.each([['{a}heat'], ['{a}sum']])(
  'rules of time series move with their slot, from %s on',
  async (first) => {
    const cluster = await start();
    const [target] = cluster.primaries;
    await play(await connect(cluster.ownerOf('a')), [
      ...['heat', 'sum', 'max'].map((name) => [`TS.CREATE {a}${name}`, 'OK']),
      ['TS.CREATERULE {a}heat {a}sum AGGREGATION sum 10', 'OK'],
      ['TS.CREATERULE {a}heat {a}max AGGREGATION max 10', 'OK'],
      ['TS.ADD {a}heat 1 5', 1],
    ]);
    const move = await cluster.beginSlotMove('a', target, { keys: [first] });
    const redis = ioredisFor(cluster);
    await redis.eval("redis.call('TS.MADD', KEYS[1], 2, 3, KEYS[1], 11, 1)", 1, '{a}heat');
    await move.finish();
    await play(await connect(await cluster.failover(target)), [
      ['TS.ADD {a}heat 21 0', 21],
      [
        'TS.RANGE {a}sum - +',
        [
          [0, '8'],
          [10, '1'],
        ],
      ],
      [
        'TS.RANGE {a}max - +',
        [
          [0, '5'],
          [10, '1'],
        ],
      ],
    ]);
  },
);

test("MIGRATE takes no end of a rule that is beyond the user's keys", async () => {
  const cluster = await start({ replicas: 0, user: 'mover on nopass +@all ~{a}heat' });
  const [target] = cluster.primaries;
  const wire = await connect(cluster.ownerOf('a'));
  await play(wire, [
    ['TS.CREATE {a}heat'],
    ['TS.CREATE {a}sum'],
    ['TS.CREATERULE {a}heat {a}sum AGGREGATION sum 10', 'OK'],
  ]);
  await cluster.beginSlotMove('a', target, { keys: [] });
  await play(wire, [
    ['AUTH mover x', 'OK'],
    [`MIGRATE 127.0.0.1 ${target.port} {a}heat 0 5000`, 'OK'],
    ['CLUSTER GETKEYSINSLOT 15495 9', ['{a}sum']],
  ]);
});

test("an index from before a cluster grew does not delete one shard's documents as if they were all", async () => {
  const cluster = await start({ shards: 1, replicas: 0 });
  await play(await connect(cluster.nodes[0]), [
    ['FT.CREATE i SCHEMA t TEXT', 'OK'],
    ['HSET a t x', 1],
    ['CONFIG SET cluster-require-full-coverage no', 'OK'],
    ['CLUSTER DELSLOTS 0', 'OK'],
    ['FT.DROPINDEX i DD', error('needs every key')],
    ['FT.DROPINDEX i', 'OK'],
    ['EXISTS a', 1],
  ]);
});
