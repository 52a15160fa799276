import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { HashEvent } from '../events';
import type { Hash } from '../hash';

/** Gives fields of one hash one deadline, and then reports and propagates what came of it. */
export class DeadlineChange {
  /** A deadline that has passed deletes the fields. */
  readonly deletes: boolean;
  private readonly changed: Slice[] = [];

  /** NO_DEADLINE removes the fields' deadlines. */
  constructor(
    private readonly client: Client,
    private readonly hash: Hash,
    private readonly deadline: number,
  ) {
    this.deletes = client.db.keyspace.expiry.hasPassed(deadline);
  }

  /** The field must exist. */
  apply(field: Slice): void {
    if (this.deletes) this.hash.delete(field);
    else this.hash.setDeadline(field, this.deadline);
    this.changed.push(field);
  }

  finish(): void {
    const { client, hash, deadline, changed } = this;
    const { db, effects } = client;
    const { key } = hash.entry;
    if (changed.length === 0) return;
    if (this.deletes) {
      db.changed(hash, HashEvent.Hdel, changed.length, changed);
      effects.rewrite(db, 'HDEL', key, changed);
    } else if (deadline === NO_DEADLINE) {
      db.changed(hash, HashEvent.Hpersist, changed.length, changed);
      effects.rewrite(db, 'HPERSIST', key, 'FIELDS', changed.length, changed);
    } else {
      db.changed(hash, HashEvent.Hexpire, changed.length, changed);
      if (effects.active) effects.rewrite(db, 'HPEXPIREAT', key, deadline, 'FIELDS', changed.length, changed);
    }
  }
}
