// Real nodes, of any kind, that talk over sockets.

import { startMayfly, until } from '../support/servers';

/** No node is failed because the machine is busy, and news spreads quickly. */
const SETTINGS = { 'cluster-enabled': 'yes', 'cluster-node-timeout': 60_000, 'cluster-ping-interval': 100 };

/** In this process. With the tests' usual seed, all would have the same ID. */
export const mayfly = (settings) => startMayfly(settings, { random: undefined });

/** The lines of CLUSTER NODES, by ID. */
export async function viewOf({ wire }) {
  const lines = (await wire.run('CLUSTER NODES')).trimEnd().split('\n');
  return Object.fromEntries(
    lines.map((line) => {
      const [id, address, flags, primary, , , epoch, link, ...slots] = line.split(' ');
      return [id, { address, flags: flags.split(','), primary, epoch: Number(epoch), link, slots }];
    }),
  );
}

export async function startNode(start, settings = {}) {
  const server = await start({ ...SETTINGS, 'repl-diskless-sync-delay': 0, ...settings });
  const wire = await server.connect();
  const id = await wire.run('CLUSTER MYID');
  const busPort = Number(/@(\d+)/.exec((await viewOf({ wire }))[id].address)[1]);
  return { ...server, wire, id, busPort };
}

/** Resolves once the check passes on what each of the nodes says. */
export async function untilAllSee(nodes, check) {
  for (const node of nodes) await until(async () => check(await viewOf(node), node));
}

export async function untilUp(...nodes) {
  for (const { wire } of nodes)
    await until(async () => (await wire.run('CLUSTER INFO')).includes('state:ok'));
}

export async function untilFollowing({ wire }, primary) {
  await until(async () => {
    const [role, , port, state] = await wire.run('ROLE');
    return role === 'slave' && port === primary.port && state === 'connected';
  });
}

export async function meet(nodes) {
  for (const { port, busPort } of nodes.slice(1))
    await nodes[0].wire.call('CLUSTER', 'MEET', '127.0.0.1', port, busPort);
  await untilAllSee(nodes, (view) => nodes.every(({ id }) => view[id]?.link === 'connected'));
}

/** Each shard is a primary and its replicas. They share the slots evenly. */
export async function formCluster(...shards) {
  for (const [i, [{ wire }]] of shards.entries()) {
    const [first, end] = [i, i + 1].map((it) => Math.floor((it * 16_384) / shards.length));
    await wire.call('CLUSTER', 'SET-CONFIG-EPOCH', i + 1);
    await wire.call('CLUSTER', 'ADDSLOTSRANGE', first, end - 1);
  }
  const nodes = shards.flat();
  await meet(nodes);
  const pairs = shards.flatMap(([primary, ...replicas]) => replicas.map((replica) => [replica, primary]));
  for (const [replica, primary] of pairs) await replica.wire.call('CLUSTER', 'REPLICATE', primary.id);
  for (const [replica, primary] of pairs) await untilFollowing(replica, primary);
  await untilAllSee(nodes, (view) =>
    pairs.every(([replica, primary]) => view[replica.id].primary === primary.id),
  );
  await untilUp(...nodes);
}
