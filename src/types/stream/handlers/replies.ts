import type { ReplyWriter } from '../../../resp/writer';
import type { Consumer } from '../consumer';
import type { EntryCursor } from '../entry-cursor';
import type { Group } from '../group';
import type { StreamId } from '../id';
import { type Pending, RELEASED } from '../pending';

/** Pending entries of a group, or of one of its consumers. */
interface PendingRange {
  readonly group: Group;
  readonly consumer: Consumer | undefined;
  readonly low: StreamId;
  readonly high: StreamId;
  readonly limit: number;
}

export function replyWithId(reply: ReplyWriter, id: StreamId): void {
  reply.bulkIntegerPair(id.ms, id.sequence);
}

/** A released entry's is empty. */
export function replyWithOwner(reply: ReplyWriter, group: Group, { owner }: Pending): void {
  if (owner === RELEASED) reply.text('');
  else reply.bulk(group.consumerAt(owner).name);
}

/** The entry that the cursor stands at, in an array that the caller adds `more` elements to. */
export function replyWithEntry(reply: ReplyWriter, cursor: EntryCursor, more = 0): void {
  reply.array(2 + more);
  replyWithId(reply, cursor.id);
  cursor.replyWithPairs(reply);
}

/** Up to `limit` of the entries that the cursor has still to reach. */
export function replyWithEntries(reply: ReplyWriter, cursor: EntryCursor, limit: number): void {
  const opened = reply.open();
  let count = 0;
  for (; count < limit && cursor.next(); count++) replyWithEntry(reply, cursor);
  reply.close(opened, 'array', count);
}

/** An array with an element for each of up to `limit` pending entries in the range that `write` says it wrote. */
export function replyWithPending(
  reply: ReplyWriter,
  { group, consumer, low, high, limit }: PendingRange,
  write: (pending: Pending) => boolean,
): void {
  const opened = reply.open();
  let count = 0;
  group.walkPending(low, consumer, (pending) => {
    if (count >= limit || pending.id.compare(high) > 0) return false;
    if (write(pending)) count++;
    return true;
  });
  reply.close(opened, 'array', count);
}
