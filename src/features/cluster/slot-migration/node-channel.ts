import { Channel } from '../../../resp/channel';
import type { Reply } from '../../../resp/client';
import type { Abilities } from '../../offers/replication';
import type { ClusterNode } from '../topology/node';
import type { Context } from './host';

/** Connects to another node's port for clients. `peer` is what errors call it. */
export function connectTo(
  node: ClusterNode,
  peer: string,
  { engine, network, replication }: Context,
): Channel {
  const { isSecure } = replication;
  const socket = network.connectAsPeer({ host: node.ip, port: node.portFor(isSecure) }, isSecure);
  return new Channel(socket, engine.clock, peer);
}

/** By the secret that the cluster's nodes share. */
export async function logIn(channel: Channel, { routing }: Context): Promise<void> {
  await channel.ask('AUTH', 'internal connection', routing.member.topology.secret);
}

/** What a Redis can take. Undefined for Mayfly. */
export async function askAbilities(channel: Channel, context: Context): Promise<Abilities | undefined> {
  await logIn(channel, context);
  channel.send([
    ['INFO', 'server'],
    ['MODULE', 'LIST'],
  ]);
  const [info, modules] = [String(await channel.readReply()), await channel.readReply()];
  if (/^mayfly_version:/m.test(info)) return undefined;
  const version = /^redis_version:([\d.]+)/m.exec(info)?.[1];
  if (!version) throw new Error('the destination does not say its version');
  // Each is a list that starts with "name" and its name.
  const names = Array.isArray(modules) ? modules.map((fields) => String((fields as Reply[])[1])) : [];
  return context.replication.abilitiesOf(version, names);
}
