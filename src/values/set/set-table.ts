import type { Slice } from '../../base/slice';
import type { LargeValue } from '../large-values';
import { MemberTable } from '../member-table';
import type { Storage } from '../storage';
import type { MemberRef, MemberStore, MemberVisitor } from './member-store';

/** A large set. A member is a record of its name alone, and a `MemberRef` is its handle. */
export class SetTable implements MemberStore, LargeValue {
  readonly members: MemberTable;

  constructor(private readonly storage: Storage) {
    this.members = new MemberTable(storage, 0);
  }

  static copyOf(source: MemberStore, storage: Storage): SetTable {
    const table = new SetTable(storage);
    source.scan(0, Infinity, (member) => table.tryAdd(member));
    return table;
  }

  get encoding(): string {
    return 'hashtable';
  }

  get size(): number {
    return this.members.size;
  }

  get bytes(): number {
    return this.members.bytes;
  }

  find(member: Slice): MemberRef {
    return this.members.find(member);
  }

  memberAt(record: MemberRef): Slice {
    return this.members.name(record);
  }

  tryAdd(member: Slice): boolean {
    this.members.add(member, 0);
    return true;
  }

  remove(record: MemberRef, member: Slice): void {
    this.members.remove(record, member);
  }

  draw(): MemberRef {
    return this.members.index.random(this.storage.random);
  }

  list(): MemberRef[] {
    return this.members.list();
  }

  scan(cursor: number, count: number, visit: MemberVisitor): number {
    const { members } = this;
    return members.index.scan(cursor, count, (record, hash) => visit(members.hashedName(record, hash)));
  }

  clone(): SetTable {
    return SetTable.copyOf(this, this.storage);
  }

  compact(cursor: number): number {
    return this.members.compact(cursor);
  }

  dismantle(count: number): boolean {
    return this.members.dismantle(count);
  }
}
