// When slots may move atomically, and what may not be done to them meanwhile.

import { ReplyError } from '../../../base/errors';
import type { Routing } from '../routing/routing';
import type { ClusterNode } from '../topology/node';
import type { Topology } from '../topology/topology';
import type { SlotRanges } from './slot-ranges';
import type { Task } from './task';

/** The one node that has all of the slots. Throws if there is none, or if they may not move now. */
export function sourceOf({ ranges }: SlotRanges, topology: Topology, otherTask?: Task): ClusterNode {
  const { myself, owners, migratingTo, importingFrom } = topology;
  if (myself.isReplica) throw new ReplyError('ERR slot migration not allowed on replica.');
  if (migratingTo.size + importingFrom.size > 0)
    throw new ReplyError('ERR all slot states must be STABLE to start a slot migration task.');
  const source = owners[ranges[0][0]];
  const imported = otherTask?.operation === 'import' ? otherTask.slots : undefined;
  for (const [first, last] of ranges) {
    for (let slot = first; slot <= last; slot++) {
      if (imported?.has(slot))
        throw new ReplyError(`ERR overlapping import exists for slot range: ${first}-${last}`);
      if (!owners[slot]) throw new ReplyError(`ERR slot has no owner: ${slot}`);
      if (owners[slot] !== source) throw new ReplyError('ERR slots belong to different source nodes');
    }
  }
  return source as ClusterNode;
}

export function refuseSetSlot(slot: number, task: Task | undefined, { trimmer }: Routing): void {
  const refused = 'CLUSTER SETSLOT cannot be used at this time.';
  if (task?.slots.has(slot)) {
    throw new ReplyError(
      `ERR Slot ${slot} is currently in an active atomic slot migration. ${refused} To perform a legacy slot migration instead, first cancel the ongoing task with CLUSTER MIGRATION CANCEL`,
    );
  }
  if (trimmer.has(slot)) {
    throw new ReplyError(
      `ERR There is a pending trim job for slot ${slot}. Most probably, this is due to a failed atomic slot migration. ${refused} Please retry later once the trim job is completed.`,
    );
  }
}
