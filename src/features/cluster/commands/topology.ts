import type { Client } from '../../../engine/client';
import { DATALESS, type Declared, Flag, subcommand } from '../../../engine/command';
import { VARYING } from '../../../engine/shared/administration';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { ReplyWriter } from '../../../resp/writer';
import type { ClusterMode } from '../cluster-mode';
import { clusterOnly } from '../declare';
import type { Member } from '../member';
import { SLOT_COUNT } from '../slots';
import type { SlotRange } from '../topology/topology';

interface ClusterNode {
  readonly id: string;
  readonly shardId: string;
  readonly ip: string;
  readonly port: number;
  readonly slotCount: number;
  readonly ranges: readonly SlotRange[];
}

function nodeFor(cluster: ClusterMode, client: Client): ClusterNode {
  const member = cluster.member as Member;
  const { myself } = member.topology;
  const { host, port } = member.endpointOf(myself, client);
  return { ...myself, ip: host, port, ranges: member.topology.rangesOf(myself) };
}

function report(
  word: string,
  summary: string,
  flags: Flag,
  write: (reply: ReplyWriter, node: ClusterNode) => void,
): Declared<ClusterMode> {
  const tips = word === 'MYID' ? [] : [VARYING];
  return subcommand(
    clusterOnly({
      syntax: `CLUSTER ${word}`,
      summary,
      flags,
      tips,
      run: (client, _args, cluster) => write(client.reply, nodeFor(cluster, client)),
    }),
  );
}

export const myid = report('MYID', "Returns the node's ID.", Flag.Stale, (reply, { id }) => reply.text(id));

export const myshardid = report('MYSHARDID', "Returns the shard's ID.", Flag.Stale, (reply, { shardId }) =>
  reply.text(shardId),
);

export const info = report('INFO', 'Describes the cluster of one.', Flag.Stale, (reply, { slotCount }) => {
  const state = slotCount === SLOT_COUNT ? 'ok' : 'fail';
  const slots = { slots_assigned: slotCount, slots_ok: slotCount, slots_pfail: 0, slots_fail: 0 };
  const bus = { current_epoch: 0, my_epoch: 0, stats_messages_sent: 0, stats_messages_received: 0 };
  const fields = Object.entries({ state, ...slots, known_nodes: 1, size: Math.min(slotCount, 1), ...bus });
  reply.verbatim(fields.map(([name, value]) => `cluster_${name}:${value}\r\n`).join(''));
});

export const nodes = report(
  'NODES',
  'Lists the nodes, as text.',
  Flag.Stale,
  (reply, { id, ip, port, ranges }) => {
    const slots = ranges.map(([first, last]) => (first === last ? ` ${first}` : ` ${first}-${last}`));
    reply.verbatim(`${id} ${ip}:${port}@0 myself,master - 0 0 0 connected${slots.join('')}\n`);
  },
);

export const slots = report(
  'SLOTS',
  'Says which node has which slots.',
  DATALESS,
  (reply, { id, ip, port, ranges }) =>
    writeStructure(
      reply,
      ranges.map((range) => [...range, [ip, port, id, {}]]),
    ),
);

export const shards = report(
  'SHARDS',
  'Lists the shards, with their slots and nodes.',
  DATALESS,
  (reply, { id, ip, port, ranges }) => {
    const node = { id, port, ip, endpoint: ip, role: 'master', 'replication-offset': 0, health: 'online' };
    writeStructure(reply, [{ slots: ranges.flat(), nodes: [node] }]);
  },
);
