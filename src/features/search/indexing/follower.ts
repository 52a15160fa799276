// Keeps indexes true to the keys. The write funnel only notes a key, since a command is then in the middle of its work.
// The key is read when the command, the transaction or the expiry has ended, or sooner for a query inside a script.

import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import { Slice } from '../../../base/bytes/slice';
import { ignoreShortage, OUT_OF_MEMORY } from '../../../base/errors';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { HASH } from '../../../types/hash/type';
import type { Host } from '../host';
import { IntList } from '../storage/int-list';
import { Disposal } from './disposal';
import { Prefixes } from './prefixes';
import { Reviews } from './reviews';
import { INDEXED_DATABASE, type SearchIndex } from './search-index';

const MAX_KEPT_KEY_BYTES = 64 * 1024;

export class Follower {
  readonly prefixes: Prefixes = new Prefixes();
  reviews: Reviews | undefined = undefined;
  private readonly db: Database;
  /** The keys that have been written since they were last read, one after another. */
  private readonly written = new ByteBuffer();
  private readonly lengths = new IntList();
  private indexCount = 0;

  constructor(private readonly engine: Host) {
    this.db = engine.keyspace.database(INDEXED_DATABASE);
  }

  add(index: SearchIndex): void {
    this.readWritten();
    this.prefixes.add(index);
    this.listen(++this.indexCount > 0);
  }

  delete(index: SearchIndex): void {
    this.prefixes.delete(index);
    this.listen(--this.indexCount > 0);
    if (this.indexCount === 0) this.forget();
  }

  /** For when the database has other keys. */
  forget(): void {
    const { memory, reclaimer } = this.engine.keyspace.storage;
    if (this.reviews) reclaimer.discard(new Disposal(memory, this.reviews));
    this.reviews = undefined;
    this.forgetWritten();
  }

  /** Takes in all that has been written, and all the fields that have come due. `onStep` may end that by throwing. */
  catchUp(onStep: () => void): void {
    this.readWritten();
    const { dueThrough } = this.engine.keyspace.storage;
    for (let key = this.reviews?.firstDue(dueThrough); key; key = this.reviews?.firstDue(dueThrough)) {
      onStep();
      this.refresh(key, this.prefixes.covering(key), false);
    }
  }

  refresh(key: Slice, indexes: readonly SearchIndex[], isWrite: boolean): void {
    const entry = this.db.table.find(key);
    for (const index of indexes) index.refresh(key, entry, isWrite);
    const reviewAt = entry && indexes.length > 0 ? this.nextFieldDeadline(entry) : NO_DEADLINE;
    try {
      if (reviewAt !== NO_DEADLINE) this.reviews ??= new Reviews(this.engine.keyspace.storage);
      this.reviews?.set(key, reviewAt);
    } catch (error) {
      ignoreShortage(error);
      for (const index of indexes) index.leaveOut(key, OUT_OF_MEMORY);
    }
  }

  private listen(isOn: boolean): void {
    this.engine.keyspace.hooks.changed.toggle(this.noteWritten, isOn);
    this.engine.effects.unitEnding.toggle(this.readWritten, isOn);
  }

  private readonly noteWritten = (db: Database, key: Slice): void => {
    if (db !== this.db || !this.prefixes.mayCover(key)) return;
    const { written, lengths } = this;
    const last = lengths.length > 0 ? lengths.items[lengths.length - 1] : -1;
    if (key.equalsAt(written.block, written.end - last, last)) return;
    written.append(key.block, key.start, key.length);
    lengths.push(key.length);
  };

  private readonly readWritten = (): void => {
    const { written, lengths } = this;
    if (lengths.length === 0) return;
    for (let i = 0, at = 0; i < lengths.length; at += lengths.items[i++]) {
      const key = new Slice(written.block, at, lengths.items[i]);
      try {
        const indexes = this.prefixes.covering(key);
        if (indexes.length > 0) this.refresh(key, indexes, true);
      } catch (error) {
        // The write itself is done, and its effects must still go out.
        this.engine.log.error({ err: error }, 'A key could not be indexed');
      }
    }
    this.forgetWritten();
  };

  private forgetWritten(): void {
    this.lengths.clear();
    this.written.consume(this.written.length);
    this.written.trim(MAX_KEPT_KEY_BYTES);
  }

  /** The earliest that is still to come. */
  private nextFieldDeadline(entry: Entry): number {
    const { dueThrough } = this.engine.keyspace.storage;
    let next = entry.typeCode === HASH.code ? this.db.table.memberDeadlineOf(entry) : NO_DEADLINE;
    if (next > dueThrough) return next;
    next = NO_DEADLINE;
    HASH.open(entry).forEachTimed((_name, deadline) => {
      if (deadline > dueThrough) next = Math.min(next, deadline);
    });
    return next;
  }
}
