import type { Slice } from '../../../base/bytes/slice';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { MemberExpiry } from '../../../store/entries/value-type';
import type { Client } from '../../client';
import type { MemberKind, TimedMembers } from './kind';

/** Gives members of one collection one deadline, and then reports and propagates what came of it. */
export class DeadlineChange {
  /** A deadline that has passed deletes the members. */
  readonly deletes: boolean;
  private readonly changed: Slice[] = [];

  /** NO_DEADLINE removes the members' deadlines. */
  constructor(
    private readonly client: Client,
    private readonly kind: MemberKind,
    private readonly collection: TimedMembers,
    private readonly deadline: number,
  ) {
    this.deletes = client.db.keyspace.expiry.hasPassed(deadline);
  }

  /** The member must exist. */
  apply(name: Slice): void {
    if (this.deletes) this.collection.delete(name);
    else this.collection.setDeadline(name, this.deadline);
    this.changed.push(name);
  }

  finish(): void {
    const { collection, deadline, changed } = this;
    const { db, effects } = this.client;
    const { type, prefix, syntax, events } = this.kind;
    const { key } = collection.entry;
    if (changed.length === 0) return;
    const event = this.deletes ? events.remove : deadline === NO_DEADLINE ? events.persist : events.expire;
    db.changed(collection, event, changed.length, changed);
    if (!effects.active) return;
    const list = [syntax.keyword, changed.length, changed];
    if (this.deletes) effects.rewrite(db, (type.members as MemberExpiry).command, key, changed);
    else if (deadline === NO_DEADLINE) effects.rewrite(db, `${prefix}PERSIST`, key, ...list);
    else effects.rewrite(db, `${prefix}PEXPIREAT`, key, deadline, ...list);
  }
}
