import type { ReplyWriter } from '../../../resp/writer';
import type { EntryCursor } from '../entry-cursor';
import type { StreamId } from '../id';

export function replyWithId(reply: ReplyWriter, id: StreamId): void {
  reply.bulkIntegerPair(id.ms, id.sequence);
}

/** The entry that the cursor stands at. */
export function replyWithEntry(reply: ReplyWriter, cursor: EntryCursor): void {
  reply.array(2);
  replyWithId(reply, cursor.id);
  reply.array(cursor.fieldCount * 2);
  for (let i = 0; i < cursor.fieldCount; i++) {
    reply.bulk(cursor.field());
    reply.bulk(cursor.value());
  }
}

/** Up to `limit` of the entries that the cursor has still to reach. */
export function replyWithEntries(reply: ReplyWriter, cursor: EntryCursor, limit: number): void {
  const opened = reply.open();
  let count = 0;
  for (; count < limit && cursor.next(); count++) replyWithEntry(reply, cursor);
  reply.close(opened, 'array', count);
}

/** An array with one element for each of up to `limit` items. */
export function replyWithEach<Item>(
  reply: ReplyWriter,
  items: Iterable<Item>,
  limit: number,
  write: (item: Item) => void,
): void {
  const opened = reply.open();
  let count = 0;
  for (const item of limit > 0 ? items : []) {
    write(item);
    if (++count === limit) break;
  }
  reply.close(opened, 'array', count);
}
