import type { Slice } from '../../base/bytes/slice';
import { NameMap } from '../../memory/name-map';
import type { Database } from '../../store/database';

/** Those who care about one key, in the order that they came. */
export interface KeyGroup<Member> {
  readonly db: Database;
  readonly key: Slice;
  readonly members: Set<Member>;
}

/** Who watches, or waits for, which keys. */
export class KeyGroups<Member> {
  /** How many keys have a group. */
  size = 0;
  private readonly byDatabase = new Map<Database, NameMap<KeyGroup<Member>>>();

  find(db: Database, key: Slice): KeyGroup<Member> | undefined {
    return this.byDatabase.get(db)?.get(key);
  }

  in(db: Database): KeyGroup<Member>[] {
    return [...(this.byDatabase.get(db) ?? [])].map(([, group]) => group);
  }

  join(db: Database, key: Slice, member: Member): KeyGroup<Member> {
    let groups = this.byDatabase.get(db);
    if (!groups) {
      groups = new NameMap(db.keyspace.storage.hasher);
      this.byDatabase.set(db, groups);
    }
    let group = groups.get(key);
    if (!group) {
      const created = { db, key, members: new Set<Member>() };
      created.key = groups.set(key, created);
      group = created;
      this.size++;
    }
    group.members.add(member);
    return group;
  }

  leave(group: KeyGroup<Member>, member: Member): void {
    if (!group.members.delete(member) || group.members.size > 0) return;
    this.byDatabase.get(group.db)?.delete(group.key);
    this.size--;
  }
}
