// Removing entries with regard to the groups that refer to them.

import { deleteEntry, type Trim } from './entry-log';
import type { Group } from './group';
import { StreamId } from './id';
import type { Stream } from './stream';

export enum Policy {
  /** An entry stays pending when it goes. */
  KeepRef = 'KEEPREF',
  /** It is no longer pending in any group. */
  DelRef = 'DELREF',
  /** It goes only once every group has read and acknowledged it. */
  Acked = 'ACKED',
}

/** A policy at work on one stream, for one command. */
export class References {
  /** The policy keeps every entry above this. */
  readonly highestRemovable: StreamId = StreamId.MAX;
  private readonly holders: Group[] = [];

  /** `onDropped` hears of each pending entry that DELREF removes. */
  constructor(
    stream: Stream,
    private readonly policy: Policy,
    private readonly onDropped: (group: Group, id: StreamId) => void,
  ) {
    if (policy === Policy.KeepRef) return;
    for (const serial of stream.roster.serials) {
      const group = stream.groupAt(serial);
      if (group.pendingCount > 0) this.holders.push(group);
      if (policy === Policy.Acked && group.lastId.compare(this.highestRemovable) < 0)
        this.highestRemovable = group.lastId;
    }
  }

  /** Does what the policy asks before an entry goes, and returns whether it may. */
  letGo(id: StreamId): boolean {
    if (this.policy === Policy.Acked)
      return id.compare(this.highestRemovable) <= 0 && !this.holders.some((it) => it.openPending().find(id));
    for (const group of this.holders) if (group.acknowledge(id)) this.onDropped(group, id);
    return true;
  }
}

/**
 * A trim under DELREF or ACKED, which returns the highest ID that went, or 0-0. As in Redis, it goes entry by entry
 * even if approximate, and ends with the first node that a plain trim would not remove whole.
 */
export function trimReferenced(
  stream: Stream,
  { threshold, isApproximate, limit }: Trim,
  references: References,
): StreamId {
  const isByLength = typeof threshold === 'number';
  const minSize = isApproximate ? stream.size - limit : 0;
  const reaches = (id: StreamId): boolean =>
    (isByLength ? stream.size > threshold : id.compare(threshold) < 0) &&
    id.compare(references.highestRemovable) <= 0;

  let last = StreamId.MIN;
  for (let index = 0; index < stream.nodeCount; ) {
    const node = stream.node(index);
    const { liveCount, firstId } = node;
    const { size, nodeCount } = stream;
    if (size - liveCount < minSize) break;
    const isWhole = isByLength ? size - liveCount >= threshold : node.isBelow(threshold);
    let cursor = stream.entries(firstId);
    for (let left = liveCount; left > 0 && cursor.next(); left--) {
      const { id } = cursor;
      if (!reaches(id)) return last;
      if (!references.letGo(id)) continue;
      deleteEntry(stream.entry, id);
      last = id;
      cursor = stream.entries(id);
    }
    if (!isWhole) break;
    if (stream.nodeCount === nodeCount) index++;
  }
  return last;
}
