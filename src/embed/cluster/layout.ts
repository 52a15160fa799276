import type { Random } from '../../base/random';
import { SLOT_COUNT } from '../../features/cluster/slots';
import { newId } from '../../features/cluster/topology/node';

/** A node of a cluster that is yet to start. */
export interface Seat {
  readonly id: string;
  /** On a virtual network, where it is only a name. */
  readonly busPort: number;
  readonly nodesFile: string;
}

/**
 * The primaries, with even shares of the slots, and then a replica of each for as many rounds as asked. Each starts
 * from a nodes.conf that has them all, which spares it the handshakes. Their ports come with the first pings. With no
 * `ip`, they know no address until they are told to meet.
 */
export function layOut(shards: number, replicas: number, ip: string, random: Random): Seat[] {
  const ids = Array.from({ length: shards * (1 + replicas) }, () => newId(random));
  const shardIds = Array.from({ length: shards }, () => newId(random));
  const firstSlotOf = (shard: number): number => Math.round((shard * SLOT_COUNT) / shards);
  const lineOf = (index: number, isMyself: boolean): string => {
    const shard = index % shards;
    const isPrimary = index === shard;
    const address = `${ip}:0@${ip ? index + 1 : 0},,shard-id=${shardIds[shard]}`;
    const mark = isMyself ? 'myself,' : ip ? '' : 'noaddr,';
    const role = `${mark}${isPrimary ? 'master -' : `slave ${ids[shard]}`}`;
    const slots = isPrimary ? `${firstSlotOf(shard)}-${firstSlotOf(shard + 1) - 1}` : '';
    return `${ids[index]} ${address} ${role} 0 0 ${shard + 1} disconnected ${slots}`;
  };
  return ids.map((id, index) => ({
    id,
    busPort: index + 1,
    nodesFile: ids.map((_, other) => lineOf(other, other === index)).join('\n'),
  }));
}
