import type { Slice } from '../../../base/bytes/slice';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { ReplyWriter } from '../../../resp/writer';
import { replyWithStored } from '../../../store/reply-stored';
import type { SparseArray } from '../array';
import type { Cursor } from '../cursor';
import { distance, type Index } from '../indexes';

/** Nothing but this bounds a reply that may be all gaps. */
export const MAX_REPLIED_INDEXES = 1_000_000;

export function replyWithElement(reply: ReplyWriter, element: Slice | undefined): void {
  if (element) replyWithStored(reply, element.block, element.start, element.length);
  else reply.nil();
}

/** One that an integer reply cannot hold is a big number. */
export function replyWithIndex(reply: ReplyWriter, index: Index): void {
  if (typeof index === 'bigint' && index > INT64_MAX) reply.bigNumber(String(index));
  else reply.integer(index);
}

export function replyWithPair(reply: ReplyWriter, { index, element }: Cursor): void {
  reply.array(2);
  replyWithIndex(reply, index);
  replyWithElement(reply, element);
}

/** An element or a nil for each index from one through the other, with no header. */
export function replyWithRange(
  reply: ReplyWriter,
  array: SparseArray | undefined,
  from: Index,
  to: Index,
): void {
  let done = 0;
  for (const cursor = array?.elements(from, to); cursor?.next(); done++) {
    for (const before = distance(from, cursor.index); done < before; done++) reply.nil();
    replyWithElement(reply, cursor.element);
  }
  for (const last = distance(from, to); done <= last; done++) reply.nil();
}
