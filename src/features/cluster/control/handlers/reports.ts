import { ReplyError } from '../../../../base/errors';
import type { Client } from '../../../../engine/client';
import type { Handler } from '../../../../engine/command';
import { type Structure, writeStructure } from '../../../../engine/shared/structured-reply';
import type { Link } from '../../bus/links';
import { PACKET_NAMES } from '../../bus/packet';
import { type ClusterNode, NodeFlag } from '../../topology/node';
import { lineFor } from '../../topology/node-lines';
import { readNode } from '../arguments';
import type { Control } from '../control';

const NOT_PRIMARY = new ReplyError('ERR The specified node is not a master');

export const myid: Handler<Control> = ({ reply }, _args, { topology }) => reply.text(topology.myself.id);

export const myshardid: Handler<Control> = ({ reply }, _args, { topology }) =>
  reply.text(topology.myself.shardId);

export const countFailureReports: Handler<Control> = ({ reply }, args, { topology, bus }) =>
  reply.integer(bus.failures.countReports(readNode(topology, args, 2)));

function describeTraffic(counts: readonly number[], direction: string): Record<string, number> {
  const byType = counts.flatMap((count, type) =>
    count > 0 ? [[`cluster_stats_messages_${PACKET_NAMES[type]}_${direction}`, count]] : [],
  );
  const total = counts.reduce((sum, count) => sum + count);
  return { ...Object.fromEntries(byType), [`cluster_stats_messages_${direction}`]: total };
}

export const info: Handler<Control> = ({ reply }, _args, { topology, bus, member }) => {
  const { voters } = topology;
  const { stats } = bus.links;
  const slotsOf = (isCounted: (node: ClusterNode) => boolean): number =>
    voters.filter(isCounted).reduce((sum, { slotCount }) => sum + slotCount, 0);
  const fields = {
    cluster_state: topology.isUp ? 'ok' : 'fail',
    cluster_slots_assigned: slotsOf(() => true),
    cluster_slots_ok: slotsOf((node) => !node.has(NodeFlag.Unreachable)),
    cluster_slots_pfail: slotsOf((node) => node.has(NodeFlag.Suspected)),
    cluster_slots_fail: slotsOf((node) => node.has(NodeFlag.Failed)),
    cluster_known_nodes: topology.nodes.size,
    cluster_size: voters.length,
    cluster_current_epoch: topology.currentEpoch,
    cluster_my_epoch: topology.myPrimary.configEpoch,
    ...describeTraffic(stats.sent, 'sent'),
    ...describeTraffic(stats.received, 'received'),
    total_cluster_links_buffer_limit_exceeded: stats.overflows,
  };
  member.infoExtras.emit(fields);
  const lines = Object.entries(fields).map(([name, value]) => `${name}:${value}\r\n`);
  reply.verbatim(lines.join(''));
};

function describeAsLine(node: ClusterNode, client: Client, { member, topology, bus }: Control): string {
  const { ip, tcpPort, tlsPort, busPort } = member.addressOf(node, client);
  const port = member.isSecure(client) ? tlsPort : tcpPort;
  const address = `${ip}:${port}@${busPort}${node.hostname && `,${node.hostname}`}`;
  return lineFor(topology, node, address, bus.links.isUp(node));
}

export const nodes: Handler<Control> = (client, _args, control) => {
  const lines = [...control.topology.nodes.values()].map(
    (node) => `${describeAsLine(node, client, control)}\n`,
  );
  client.reply.verbatim(lines.join(''));
};

export const replicas: Handler<Control> = (client, args, control) => {
  const primary = readNode(control.topology, args, 2);
  if (primary.isReplica) throw NOT_PRIMARY;
  client.reply.texts(primary.replicas.map((node) => describeAsLine(node, client, control)));
};

function offsetOf(node: ClusterNode, { topology, side }: Control): number {
  return node === topology.myself ? side.offset : node.replicationOffset;
}

/** Its last part has whichever of the address and the hostname the first has not. */
function describeForSlots(node: ClusterNode, client: Client, { member, config }: Control): Structure {
  const preferred = config.get('cluster-preferred-endpoint-type');
  const { host, port } = member.endpointOf(node, client);
  const others = {
    ip: preferred === 'ip' ? undefined : member.addressOf(node, client).ip,
    hostname: preferred === 'hostname' ? undefined : node.hostname || undefined,
  };
  return [preferred === 'unknown-endpoint' ? null : host, port, node.id, others];
}

export const slots: Handler<Control> = (client, _args, control) => {
  const { topology } = control;
  const isServing = (node: ClusterNode): boolean => !node.has(NodeFlag.Failed) && offsetOf(node, control) > 0;
  const rows = topology.voters.flatMap((primary) => {
    const shard = [primary, ...primary.replicas.filter(isServing)];
    const described = shard.map((node) => describeForSlots(node, client, control));
    return topology.rangesOf(primary).map((range) => [...range, ...described] as const);
  });
  rows.sort(([a], [b]) => a - b);
  writeStructure(client.reply, rows);
};

function describeForShards(node: ClusterNode, client: Client, control: Control): Structure {
  const { ip, tcpPort, tlsPort } = control.member.addressOf(node, client);
  const offset = offsetOf(node, control);
  const isLoading = node.isReplica && offset === 0;
  return {
    id: node.id,
    port: tcpPort || undefined,
    'tls-port': tlsPort || undefined,
    ip,
    endpoint: control.member.endpointOf(node, client).host,
    hostname: node.hostname || undefined,
    role: node.isReplica ? 'replica' : 'master',
    'replication-offset': offset,
    health: node.has(NodeFlag.Failed) ? 'fail' : isLoading ? 'loading' : 'online',
  };
}

export const shards: Handler<Control> = (client, _args, control) => {
  const { topology } = control;
  const byId = new Map<string, ClusterNode[]>();
  for (const node of topology.nodes.values()) {
    if (!node.has(NodeFlag.Handshake)) byId.set(node.shardId, [...(byId.get(node.shardId) ?? []), node]);
  }
  const described = [...byId.values()].map((members) => ({
    slots: members.flatMap((node) => topology.rangesOf(node).flat()),
    // The primary first, which is where some clients look for it.
    nodes: members
      .sort((a, b) => b.slotCount - a.slotCount)
      .map((it) => describeForShards(it, client, control)),
  }));
  writeStructure(client.reply, described);
};

function describeLink({ isInbound, node, createdAt, wire }: Link): Structure {
  return {
    direction: isInbound ? 'from' : 'to',
    node: node?.id,
    'create-time': createdAt,
    events: wire.unsentBytes > 0 ? 'rw' : 'r',
    'send-buffer-allocated': wire.unsentBytes,
    'send-buffer-used': wire.unsentBytes,
  };
}

export const links: Handler<Control> = ({ reply }, _args, { topology, bus }) => {
  const { outbound, inbound } = bus.links;
  const known = [...topology.nodes.values()].flatMap((node) => [outbound.get(node), inbound.get(node)]);
  writeStructure(reply, known.filter((link) => link !== undefined).map(describeLink));
};
