import type { Slice } from '../../../base/bytes/slice';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Database } from '../../../store/database';
import type { MemberExpiry, TimedMember, ValueType } from '../../../store/entries/value-type';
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
    const { db } = this.client;
    if (this.deletes) db.keyspace.expiry.lapseMember(db, this.collection, name, this.deadline);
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
    if (this.deletes && this.kind.countsLapsed) db.keyspace.stats.expiredMembers += changed.length;
    db.changed(collection, event, changed.length, changed);
    if (!effects.active) return;
    const list = [syntax.keyword, changed.length, changed];
    if (this.deletes) effects.rewrite(db, (type.members as MemberExpiry).command, key, changed);
    else if (deadline === NO_DEADLINE) effects.rewrite(db, `${prefix}PERSIST`, key, ...list);
    else effects.rewrite(db, `${prefix}PEXPIREAT`, key, deadline, ...list);
  }
}

/** For SADDEX and ZADDEX with a deadline that has passed. Returns whether any of the members was there. */
export function lapseAdditions(
  client: Client,
  kind: MemberKind,
  key: Slice,
  collection: TimedMembers | undefined,
  additions: readonly TimedMember[],
): boolean {
  const distinct = [...new Map(additions.map((it) => [it.name.toString(), it])).values()];
  const change = collection && new DeadlineChange(client, kind, collection, additions[0].deadline);
  const unborn: TimedMember[] = [];
  for (const member of distinct) {
    if (collection?.deadlineOf(member.name) === undefined) unborn.push(member);
    else change?.apply(member.name);
  }
  change?.finish();
  lapseUnborn(client.db, key, kind.type, unborn);
  return unborn.length < distinct.length;
}

/**
 * For members that a command would have added, had their deadline not passed. Nothing is stored or reported, but the
 * expiry stream gets its entries.
 */
function lapseUnborn(db: Database, key: Slice, type: ValueType, members: readonly TimedMember[]): void {
  const { memberLapsing } = db.keyspace.hooks;
  if (!memberLapsing.active || members.length === 0) return;
  const standIn = db.table.allocateEmpty(key, 0, type);
  try {
    for (const member of members) memberLapsing.emit(db, standIn, member);
  } finally {
    db.table.remove(standIn);
  }
}
