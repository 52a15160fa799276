import { expect, test } from 'vitest';
import { NodeFlag } from '../../src/features/cluster/topology/node';
import { Simulation } from './simulation';

const TIMEOUT_MS = 2000;
const QUICK = { 'cluster-node-timeout': TIMEOUT_MS };
const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1);

const replicasIn = ({ alive }) => alive.filter(({ myself }) => myself.isReplica);
const ownersSeenBy = ({ topology }) =>
  topology.voters.map((node) => `${node.id} ${topology.rangesOf(node)}`).sort();

const MISHAPS = [
  (it) => it.pick(it.alive)?.kill(),
  (it) => it.pick(it.alive.filter(({ myself }) => myself.isVoter))?.kill(),
  (it) => it.pick(it.nodes.filter(({ bus }) => !bus))?.start(),
  async function restartAtOnce(it) {
    const node = it.pick(it.alive);
    node?.kill();
    await node?.start();
  },
  function partition(it) {
    for (const node of it.nodes) node.side = Number(it.random.fraction() < 0.3);
  },
  function heal(it) {
    for (const node of it.nodes) node.side = 0;
  },
  (it) => Object.assign(it, { loss: it.random.fraction() * 0.2, maxDelayMs: 1 + it.random.below(600) }),
  (it) => it.pick(replicasIn(it))?.command((bus) => bus.manualFailover.begin('agreed')),
  function reshard(it) {
    const first = it.random.below(16_000);
    const slots = Array.from({ length: 300 }, (_, i) => first + i);
    it.pick(it.alive.filter(({ myself }) => myself.isVoter))?.command((_, topology) => topology.claim(slots));
  },
  function rivalsStandAtOnce(it) {
    const primary = it.pick(replicasIn(it))?.myself.primary;
    for (const node of replicasIn(it).filter(({ myself }) => myself.primary.id === primary.id))
      node.command((bus) => bus.manualFailover.begin('force'));
  },
];

const SHAPES = [
  { shards: 1, replicas: 2, runs: 4, mishaps: 30 },
  { shards: 3, replicas: 0, runs: 2, mishaps: 30 },
  { shards: 3, replicas: 2, runs: 3, mishaps: 30 },
  { shards: 7, replicas: 2, runs: 1, mishaps: 20 },
  { shards: 25, replicas: 3, runs: 1, mishaps: 2, timeoutMs: 8000 },
];

test.each(SHAPES)(
  'shards $shards, replicas $replicas: an epoch has one winner, and all agree after healing',
  async ({ shards, replicas, runs, mishaps, timeoutMs = TIMEOUT_MS }) => {
    let elections = 0;
    for (let seed = 1; seed <= runs * SEEDS; seed++) {
      const it = await Simulation.of(seed, shards, replicas, { 'cluster-node-timeout': timeoutMs });
      MISHAPS.at(-1)(it);
      for (let i = 0; i < mishaps; i++) {
        await it.pick(MISHAPS)(it);
        it.run(it.random.below(timeoutMs));
      }
      Object.assign(it, { loss: 0, maxDelayMs: 5 });
      for (const node of it.nodes) node.side = 0;
      for (const node of it.nodes) if (!node.bus) await node.start();
      it.runUntil(() => it.isAgreed, undefined, 500);

      expect(new Set(it.wins).size, `seed ${seed}: ${it.wins}`).toBe(it.wins.length);
      expect(it.nodes.reduce((sum, { myself }) => sum + myself.slotCount, 0)).toBe(16_384);
      for (const node of it.nodes)
        expect(ownersSeenBy(node), `seed ${seed}`).toEqual(ownersSeenBy(it.nodes[0]));
      elections += it.wins.length;
    }
    expect(elections > 0).toBe(replicas > 0);
  },
);

test('nodes that each meet one other all come to know each other, with epochs of their own', async () => {
  const it = new Simulation(1, QUICK);
  it.maxDelayMs = 50;
  for (let i = 0; i < 8; i++) {
    const node = await it.add();
    node.command((bus, topology) => {
      // Each claims the next one's first slot too.
      for (let slot = i * 2048; slot <= Math.min((i + 1) * 2048, 16_383); slot++)
        topology.assign(slot, topology.myself);
      if (i > 0) bus.membership.meet('127.0.0.1', i, i);
    });
  }
  const epochs = () => new Set(it.nodes.map(({ myself }) => myself.configEpoch));
  it.runUntil(() => it.isAgreed && epochs().size === 8);
  expect(new Set(it.nodes.map(({ topology }) => topology.secret)).size).toBe(1);
});

test('the replica with the most data is elected, and none whose data is too old', async () => {
  const it = await Simulation.of(1, 3, 3, QUICK);
  const [stale, behind, ahead] = [3, 6, 9].map((i) => it.nodes[i]);
  Object.assign(stale.data, { offset: 30, overdueMs: 12 * TIMEOUT_MS });
  behind.data.offset = 10;
  ahead.data.offset = 20;
  it.nodes[0].kill();
  it.runUntil(() => it.wins.length > 0);
  expect([stale, behind, ahead].map(({ myself }) => myself.isPrimary)).toEqual([false, false, true]);
});

test('primaries that fail together are all replaced within two node timeouts', async () => {
  const it = await Simulation.of(1, 9, 1);
  it.maxDelayMs = 100;
  for (const node of it.nodes.slice(0, 4)) node.kill();
  expect(it.runUntil(() => it.wins.length === 4)).toBeLessThan(30_000);
});

test('a vote is given only once it is on disk, and not again after a restart', async () => {
  const it = await Simulation.of(1, 1, 2, { ...QUICK, 'cluster-config-save-behavior': 'best-effort' });
  const [voter, first, second] = it.nodes;
  const stand = (node, epoch) => {
    node.command((bus, topology) => {
      topology.currentEpoch = epoch - 1n;
      bus.manualFailover.begin('force');
    });
  };
  voter.isDiskFull = true;
  stand(first, 10n);
  it.run(6000);
  expect(it.wins).toEqual([]);
  voter.isDiskFull = false;
  it.run(100);

  // The voter dies before it hears of the winner, who is then cut off.
  second.side = 1;
  stand(first, 20n);
  it.runUntil(() => it.wins.length > 0, 100, 1);
  voter.kill();
  [first.side, second.side] = [1, 0];
  await voter.start();
  it.runUntil(() => second.topology.currentEpoch === 20n && second.bus.links.isUp(second.myself.primary));
  stand(second, 20n);
  it.run(400);
  expect(it.wins).toEqual([20n]);
});

test('a primary among the minority stops, and after a restart waits to hear from the others', async () => {
  const it = await Simulation.of(1, 3, 0, QUICK);
  const [lonely] = it.nodes;
  lonely.side = 1;
  expect(it.runUntil(() => !lonely.topology.isUp)).toBeLessThan(2 * TIMEOUT_MS);
  lonely.kill();
  await lonely.start();
  expect(() => it.runUntil(() => lonely.topology.isUp, 5 * TIMEOUT_MS)).toThrow('Not within');
  lonely.side = 0;
  it.runUntil(() => it.isAgreed);
});

test('TAKEOVER needs no majority', async () => {
  const it = await Simulation.of(1, 3, 1, QUICK);
  for (const node of it.nodes.slice(0, 3)) node.kill();
  for (const node of it.alive) node.command((bus) => bus.manualFailover.begin('takeover'));
  it.runUntil(() => it.isAgreed);
  expect(it.alive.map(({ myself }) => myself.slotCount)).toEqual([5461, 5462, 5461]);
});

test('a manual failover that cannot catch up is given up, and writes go on', async () => {
  const it = await Simulation.of(1, 1, 1, QUICK);
  const [primary, replica] = it.nodes;
  primary.data.offset = 100;
  replica.command((bus) => bus.manualFailover.begin('agreed'));
  it.runUntil(() => primary.data.isPaused);
  expect(it.runUntil(() => !primary.data.isPaused)).toBeGreaterThan(5000);
  expect(it.wins).toEqual([]);
});

test('a node that is forgotten stays out, and one that has lost its file is not taken for the old one', async () => {
  const it = await Simulation.of(1, 3, 1, QUICK);
  const [first, , , forgotten, blank] = it.nodes;
  const [forgottenId, blankId] = [forgotten.myself.id, blank.myself.id];
  first.command((bus, { nodes }) => bus.membership.forget(nodes.get(forgottenId), 60));
  blank.kill();
  blank.file = '';
  await blank.start();
  it.run(70_000);
  for (const { topology } of it.nodes.slice(0, 3)) {
    expect(topology.nodes.size).toBe(5);
    expect(topology.nodes.get(blankId).flags & ~NodeFlag.Extensions).toBe(
      NodeFlag.Replica | NodeFlag.NoAddress | NodeFlag.Failed,
    );
  }
  expect(blank.topology.nodes.size).toBe(1);
});
