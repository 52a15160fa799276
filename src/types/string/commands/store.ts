import type { Slice } from '../../../base/bytes/slice';
import type { Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { offsetOf } from '../../../memory/memory';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { Event } from '../../../store/events';
import { StringEvent } from '../events';
import { MAX_INLINE_STRING_BYTES, REFERENCE_BYTES } from '../string';
import { STRING } from '../type';

/** Stores a string over whatever `db.writeAny(key)` gave. If memory runs out, nothing has changed. */
export function putString(
  db: Database,
  key: Slice,
  existing: Entry | undefined,
  content: Slice,
  deadline: Int64 = NO_DEADLINE,
): void {
  if (content.length > MAX_INLINE_STRING_BYTES) return putLongString(db, key, existing, content, deadline);
  const { block, valueStart } = db.put(key, existing, STRING, content.length, deadline);
  content.copyTo(block, valueStart);
}

function putLongString(
  db: Database,
  key: Slice,
  existing: Entry | undefined,
  content: Slice,
  deadline: Int64,
): void {
  if (existing?.typeCode === STRING.code) {
    STRING.open(existing).assign(content);
    db.setDeadline(existing, deadline);
    return db.overwritten(key, STRING.code, STRING.code);
  }
  const { memory } = db.keyspace.storage;
  const slot = memory.allocate(content.length);
  content.copyTo(memory.block(slot), offsetOf(slot));
  STRING.open(db.put(key, existing, STRING, REFERENCE_BYTES, deadline)).refer(slot, content.length);
}

/** Sets a key that was opened for writing, with no deadline. */
export function store(db: Database, key: Slice, existing: Entry | undefined, value: Slice): void {
  putString(db, key, existing, value);
  db.changed(key, StringEvent.Set);
}

export function storeTimed(
  db: Database,
  key: Slice,
  existing: Entry | undefined,
  value: Slice,
  deadline: Int64,
): void {
  putString(db, key, existing, value, deadline);
  db.changed(key, StringEvent.Set);
  db.changed(key, Event.Expire, 0);
}

/** Sets a key with this deadline, or keeps its old one, and propagates that in a form that needs no context. */
export function storeUntil(
  { db, effects }: Client,
  key: Slice,
  existing: Entry | undefined,
  value: Slice,
  deadline: Int64 | 'keep',
): void {
  if (deadline === 'keep') {
    putString(db, key, existing, value, existing && db.deadlineOf(existing));
    db.changed(key, StringEvent.Set);
    effects.rewrite(db, 'SET', key, value, 'KEEPTTL');
  } else if (deadline === NO_DEADLINE) {
    store(db, key, existing, value);
    effects.rewrite(db, 'SET', key, value);
  } else {
    storeTimed(db, key, existing, value, deadline);
    if (effects.active) effects.rewrite(db, 'SET', key, value, 'PXAT', deadline);
  }
}
