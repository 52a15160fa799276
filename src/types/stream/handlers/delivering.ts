// The three ways in which XREADGROUP gives entries to a consumer. Each writes them to a stream's open `Results`.

import type { Client } from '../../../engine/client';
import { Event } from '../../../store/events';
import type { EntryCursor } from '../entry-cursor';
import type { Group } from '../group';
import type { StreamId } from '../id';
import { idleMs, type Pending } from '../pending';
import { advance, oneMoreDelivery } from '../progress';
import type { Stream } from '../stream';
import type { Membership } from './membership';
import { NO_CLAIM, type ReadRequest } from './read-request';
import { replyWithEntry, replyWithId } from './replies';
import type { Results } from './results';

/** With CLAIM, each entry comes with its idle time and its deliveries so far. */
const CLAIM_DETAILS = 2;

export interface Claimable {
  readonly pending: Pending;
  /** It stands at the entry. */
  readonly cursor: EntryCursor;
}

/** Like `Group.nextToClaim`, but passes over those that are no longer in the stream. */
export function nextClaimable(stream: Stream, group: Group, after?: Pending): Claimable | undefined {
  for (let pending = group.nextToClaim(after); pending; pending = group.nextToClaim(pending)) {
    const cursor = stream.find(pending.id);
    if (cursor) return { pending, cursor };
  }
  return undefined;
}

/** From the first, which must be idle enough. Returns whether more entries may follow. */
export function deliverIdle(
  { db, reply }: Client,
  results: Results,
  member: Membership,
  first: Claimable,
  minIdleMs: number,
): boolean {
  const { stream, group, consumer, now } = member;
  const { nextTicket } = group;
  consumer.activeAt = now;
  db.changed(stream.entry.key, Event.Bookkeeping);
  for (let next: Claimable | undefined = first; next; next = nextClaimable(stream, group, next.pending)) {
    const { pending, cursor } = next;
    if (pending.ticket >= nextTicket || idleMs(pending, now) < minIdleMs) break;
    replyWithEntry(reply, cursor, CLAIM_DETAILS);
    reply.integer(Math.max(0, now - pending.deliveredAt));
    reply.integer(pending.deliveries);
    member.take(pending.id, now, oneMoreDelivery(pending.deliveries));
    if (!results.addEntry()) return false;
  }
  return true;
}

/** From the one that the cursor stands at. The group moves past each. */
export function deliverNew(
  { db, reply, effects }: Client,
  results: Results,
  member: Membership,
  cursor: EntryCursor,
  { needsAcknowledgement, minIdleMs }: ReadRequest,
): void {
  const { stream, group, now } = member;
  const details = minIdleMs === NO_CLAIM ? 0 : CLAIM_DETAILS;
  do {
    replyWithEntry(reply, cursor, details);
    for (let i = 0; i < details; i++) reply.integer(0);
    if (needsAcknowledgement) member.take(cursor.id, now, 1);
    advance(stream, group, cursor);
  } while (results.addEntry() && cursor.next());
  if (needsAcknowledgement) member.consumer.activeAt = now;
  db.changed(stream.entry.key, Event.Bookkeeping);
  if (effects.active) member.propagatePosition();
}

/** The consumer's own pending entries above an ID. */
export function deliverAgain({ reply }: Client, results: Results, member: Membership, after: StreamId): void {
  const { stream, group, consumer, now } = member;
  for (let pending = group.firstPending(after.next, consumer); pending; ) {
    const { id, deliveries } = pending;
    const cursor = stream.find(id);
    if (cursor) {
      replyWithEntry(reply, cursor);
      member.take(id, now, oneMoreDelivery(deliveries));
    } else {
      reply.array(2);
      replyWithId(reply, id);
      reply.nilArray();
    }
    pending = results.addEntry() ? group.firstPending(id.next, consumer) : undefined;
  }
}
