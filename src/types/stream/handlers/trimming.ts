import type { Client } from '../../../engine/client';
import { Event } from '../../../store/events';
import { StreamEvent } from '../events';
import type { Group } from '../group';
import { StreamId } from '../id';
import { Policy, References, trimReferenced } from '../references';
import type { Stream } from '../stream';
import type { WriteOptions } from './write-options';

/** Reports and propagates that an entry is no longer pending. */
export function reportAcknowledged(
  { db, effects }: Client,
  { entry }: Stream,
  group: Group,
  id: StreamId,
): void {
  db.changed(entry.key, Event.Bookkeeping);
  if (effects.active) effects.rewrite(db, 'XACK', entry.key, group.name, id);
}

export function referencesOf(client: Client, stream: Stream, policy: Policy): References {
  return new References(stream, policy, (group, id) => reportAcknowledged(client, stream, group, id));
}

/**
 * Reports the trim, and returns how many entries went. It is propagated in words that do not depend on a copy's nodes,
 * and that any server knows unless ACKED has left gaps.
 */
export function trimStream(client: Client, stream: Stream, options: WriteOptions): number {
  const { db, effects } = client;
  const { policy, threshold } = options;
  const { size, entry } = stream;
  if (typeof threshold === 'number' && size <= threshold) return 0;
  let last = StreamId.MIN;
  if (policy === Policy.KeepRef) stream.trim(options);
  else last = trimReferenced(stream, options, referencesOf(client, stream, policy));
  const removed = size - stream.size;
  if (removed === 0) return 0;
  db.changed(entry.key, StreamEvent.Xtrim, removed);
  if (!effects.active) return removed;
  const hasGaps = stream.size > 0 && stream.firstId.compare(last) < 0;
  const bound = last.next ? ['MINID', '=', last.next] : ['MAXLEN', '=', 0];
  effects.rewrite(db, 'XTRIM', entry.key, ...(hasGaps ? [...bound, policy] : ['MAXLEN', '=', stream.size]));
  return removed;
}
