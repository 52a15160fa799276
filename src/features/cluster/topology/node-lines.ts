// The line for each node that CLUSTER NODES and nodes.conf have.

import { type ClusterNode, NodeFlag } from './node';
import type { Topology } from './topology';

export const FLAG_WORDS: ReadonlyMap<string, NodeFlag> = new Map([
  ['myself', NodeFlag.Myself],
  ['master', NodeFlag.Primary],
  ['slave', NodeFlag.Replica],
  ['fail?', NodeFlag.Suspected],
  ['fail', NodeFlag.Failed],
  ['handshake', NodeFlag.Handshake],
  ['noaddr', NodeFlag.NoAddress],
  ['nofailover', NodeFlag.NoFailover],
]);

function openSlots({ migratingTo, importingFrom }: Topology): string[] {
  const marks = new Map<number, string>();
  for (const [slot, { id }] of importingFrom) marks.set(slot, `[${slot}-<-${id}]`);
  for (const [slot, { id }] of migratingTo) marks.set(slot, `[${slot}->-${id}]`);
  return [...marks].sort(([a], [b]) => a - b).map(([, mark]) => mark);
}

/** `address` is the second word, in which the file says more than the command. */
export function lineFor(topology: Topology, node: ClusterNode, address: string, isLinked: boolean): string {
  const isMyself = node === topology.myself;
  const flags: string[] = [];
  for (const [word, flag] of FLAG_WORDS) if (node.has(flag)) flags.push(word);
  return [
    node.id,
    address,
    flags.join() || 'noflags',
    node.primary?.id ?? '-',
    node.pingSentAt,
    node.pongAt,
    (node.primary ?? node).configEpoch,
    isMyself || isLinked ? 'connected' : 'disconnected',
    ...topology.rangesOf(node).map(([first, last]) => (first === last ? first : `${first}-${last}`)),
    ...(isMyself ? openSlots(topology) : []),
  ].join(' ');
}
