// How far a group has read, and so its lag. Entries are counted as they are added and delivered, which stops
// working where XDEL has left a gap or a group was moved to an arbitrary ID. These are Redis's rules for when
// a count can be trusted, and when it can be worked out again.

import { addInt64, type Int64 } from '../../base/numbers/int64';
import type { EntryCursor } from './entry-cursor';
import { type Group, UNKNOWN_COUNT } from './group';
import { addWrapping, type StreamId } from './id';
import type { Stream } from './stream';

/** How many entries had been added up to this ID, or UNKNOWN_COUNT. */
export function countThrough(stream: Stream, id: StreamId): Int64 {
  const { entriesAdded, maxDeletedId, size, firstId } = stream;
  const toLast = id.compare(stream.lastId);
  if (entriesAdded === 0 || (size === 0 && toLast <= 0)) return entriesAdded;
  if (!id.isZero && id.compare(maxDeletedId) < 0) return UNKNOWN_COUNT;
  if (toLast >= 0) return toLast === 0 ? entriesAdded : UNKNOWN_COUNT;
  const toFirst = id.compare(firstId);
  const hasGaps = !maxDeletedId.isZero && maxDeletedId.compare(firstId) >= 0;
  return hasGaps || toFirst > 0 ? UNKNOWN_COUNT : addWrapping(entriesAdded, (toFirst === 0 ? 1 : 0) - size);
}

/** No group can have read more than was added, whatever a command or a file says. */
export function atMostAdded({ entriesAdded }: Stream, entriesRead: Int64): Int64 {
  return entriesRead > entriesAdded ? entriesAdded : entriesRead;
}

function isReliable(entriesRead: Int64, { maxDeletedId }: Stream, group: Group): boolean {
  return entriesRead !== UNKNOWN_COUNT && (maxDeletedId.isZero || maxDeletedId.compare(group.lastId) < 0);
}

/** Moves the group on to its next entry, which the cursor stands at. Any before the stream's first may be trimmed. */
export function advance(stream: Stream, group: Group, { id, isAtFirstEntry }: EntryCursor): void {
  const { entriesRead } = group;
  const counts = !isAtFirstEntry && isReliable(entriesRead, stream, group);
  const read = counts ? (addInt64(entriesRead, 1) ?? entriesRead) : countThrough(stream, id);
  group.entriesRead = atMostAdded(stream, read);
  group.lastId = id;
}

/** How many entries the group has yet to be given, if that is known. */
export function lagOf(stream: Stream, group: Group): Int64 | undefined {
  const { entriesAdded, size, firstId } = stream;
  if (entriesAdded === 0 || size === 0) return 0;
  if (group.lastId.compare(firstId) < 0 && stream.maxDeletedId.compare(firstId) < 0) return size;
  const read = isReliable(group.entriesRead, stream, group)
    ? group.entriesRead
    : countThrough(stream, group.lastId);
  return read === UNKNOWN_COUNT ? undefined : addWrapping(entriesAdded, -atMostAdded(stream, read));
}

/** The count stops at its largest value: an error would keep the entry from every consumer. */
export function oneMoreDelivery(deliveries: Int64): Int64 {
  return addInt64(deliveries, 1) ?? deliveries;
}
