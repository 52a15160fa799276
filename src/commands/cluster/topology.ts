import type { Client } from '../../engine/client';
import { ClusterMode } from '../../engine/cluster/cluster-mode';
import { SLOT_COUNT } from '../../engine/cluster/slots';
import { DATALESS, type Declared, Flag, subcommand } from '../../engine/command';
import type { ReplyWriter } from '../../resp/writer';
import { VARYING } from '../shared/administration';
import { replyWithFacts } from '../shared/facts';
import { clusterOnly } from './declare';

const LAST_SLOT = SLOT_COUNT - 1;

interface ClusterNode {
  readonly id: string;
  readonly shardId: string;
  readonly ip: string;
  readonly port: number;
}

/** This server, at the address that the client reached it by unless another is announced. */
function nodeFor({ engine, caller }: Client): ClusterNode {
  const { config } = engine;
  const { nodeId, shardId } = engine.service(ClusterMode);
  const [, ip = '', port] = /^\[?([\d.a-f:]+?)\]?:([1-9]\d*)$/.exec(caller.link?.localAddress ?? '') ?? [];
  return {
    id: nodeId,
    shardId,
    ip: config.get('cluster-announce-ip') || ip,
    port: config.get('cluster-announce-port') || Number(port ?? config.get('port')),
  };
}

function report(
  word: string,
  summary: string,
  flags: Flag,
  write: (reply: ReplyWriter, node: ClusterNode) => void,
): Declared {
  const tips = word === 'MYID' ? [] : [VARYING];
  return subcommand(
    clusterOnly({
      syntax: `CLUSTER ${word}`,
      summary,
      flags,
      tips,
      run: (client) => write(client.reply, nodeFor(client)),
    }),
  );
}

export const myid = report('MYID', "Returns the node's ID.", Flag.Stale, (reply, { id }) => reply.text(id));

export const myshardid = report('MYSHARDID', "Returns the shard's ID.", Flag.Stale, (reply, { shardId }) =>
  reply.text(shardId),
);

export const info = report('INFO', 'Describes the cluster of one.', Flag.Stale, (reply) => {
  const slots = { slots_assigned: SLOT_COUNT, slots_ok: SLOT_COUNT, slots_pfail: 0, slots_fail: 0 };
  const bus = { current_epoch: 0, my_epoch: 0, stats_messages_sent: 0, stats_messages_received: 0 };
  const fields = Object.entries({ state: 'ok', ...slots, known_nodes: 1, size: 1, ...bus });
  reply.verbatim(fields.map(([name, value]) => `cluster_${name}:${value}\r\n`).join(''));
});

export const nodes = report('NODES', 'Lists the nodes, as text.', Flag.Stale, (reply, { id, ip, port }) =>
  reply.verbatim(`${id} ${ip}:${port}@0 myself,master - 0 0 0 connected 0-${LAST_SLOT}\n`),
);

export const slots = report(
  'SLOTS',
  'Says which node has which slots.',
  DATALESS,
  (reply, { id, ip, port }) => {
    reply.array(1);
    reply.array(3);
    reply.integer(0);
    reply.integer(LAST_SLOT);
    reply.array(4);
    reply.text(ip);
    reply.integer(port);
    reply.text(id);
    reply.map(0);
  },
);

export const shards = report(
  'SHARDS',
  'Lists the shards, with their slots and nodes.',
  DATALESS,
  (reply, { id, ip, port }) => {
    const node = { id, port, ip, endpoint: ip, role: 'master', 'replication-offset': 0, health: 'online' };
    replyWithFacts(reply, [{ slots: [0, LAST_SLOT], nodes: [node] }]);
  },
);
