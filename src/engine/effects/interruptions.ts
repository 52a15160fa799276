// A write that stops half way, as for lack of memory, cannot be undone, and the log and replicas could not repeat
// it. They are told what its keys hold now instead. Where that would take long, or the keys are not all that it may
// have changed, the stream of writes gets a gap, and its readers start over from a snapshot.

import { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import { Event } from '../../store/events';
import { dumpValue } from '../../store/rdb/payload';
import type { Client } from '../client';
import type { Command } from '../command';
import { Flag } from '../command';
import type { Effects } from './effects';

const MAX_RESTATED_BYTES = 16 * 1024 * 1024;
/** For `Dispatcher.interrupted`. */
export function mendInterruption({ db, effects }: Client, command: Command, args: Args): void {
  const keys = command
    .findKeys(args)
    .flatMap(({ index, use }) => (/^(RO|not_key)/.test(use) ? [] : args.key(index)));
  for (const key of keys) reportChange(db, key);
  if (!effects.active) return;
  const bytes = keys.reduce((sum, key) => sum + bytesAt(db, key), 0);
  const isKnown = keys.length > 0 && !(command.flags & Flag.CrossDatabase);
  if (!isKnown || bytes > MAX_RESTATED_BYTES || !restate(effects, db, keys)) effects.markGap();
}

/** Returns false if there is no memory for that either. */
function restate(effects: Effects, db: Database, keys: readonly Slice[]): boolean {
  try {
    for (const key of keys) {
      const entry = db.table.find(key);
      const deadline = entry && db.deadlineOf(entry) !== NO_DEADLINE ? db.deadlineOf(entry) : 0;
      if (entry)
        effects.emit(db, 'RESTORE', key, deadline, Slice.of(dumpValue(entry, true)), 'REPLACE', 'ABSTTL');
      else effects.emit(db, 'DEL', key);
    }
    return true;
  } catch {
    return false;
  }
}

function bytesAt({ table }: Database, key: Slice): number {
  const entry = table.find(key);
  return entry ? table.bytesOf(entry, MAX_RESTATED_BYTES) : 0;
}

/** A collection that was made and never filled goes, as no snapshot could hold it. */
function reportChange(db: Database, key: Slice): void {
  const entry = db.table.find(key);
  if (entry && db.table.types.open(entry).isSpent) db.displace(entry);
  db.changed(key, Event.Unnamed);
}
