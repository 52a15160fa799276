import { type Int64, parseInt64 } from '../../base/int64';
import type { Slice } from '../../base/slice';
import type { Entry } from '../entry';
import { Form } from '../entry-layout';
import { sample } from '../sampling';
import { TypeCode, type Value, type ValueType } from '../value-type';
import { COUNT_BYTES, type MemberStore, type MemberVisitor, NO_MEMBER } from './member-store';
import { PackedIntegers } from './packed-integers';
import { PackedMembers } from './packed-members';
import { SetTable } from './set-table';

/**
 * Distinct members. A set starts as sorted integers and moves to packed members or a table, never back, under
 * the same conditions as in Redis, because clients see the order. The entry's variant bit says that the packed
 * form is not the one for integers.
 */
export class SetValue implements Value {
  private store: MemberStore;

  constructor(readonly entry: Entry) {
    if (entry.form === Form.Large) this.store = entry.large as SetTable;
    else this.store = entry.variant ? new PackedMembers(entry) : new PackedIntegers(entry);
  }

  get encoding(): string {
    return this.store.encoding;
  }

  get size(): number {
    return this.store.size;
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  get isSortedIntegers(): boolean {
    return this.store instanceof PackedIntegers;
  }

  /** The members of a set that `isSortedIntegers`. */
  get integers(): Int64[] {
    return (this.store as PackedIntegers).integers();
  }

  has(member: Slice): boolean {
    return this.store.find(member) !== NO_MEMBER;
  }

  /** Returns whether the member is new. The slice must not be of this set. */
  add(member: Slice): boolean {
    if (this.has(member)) return false;
    this.addNew(member);
    return true;
  }

  /** The same for a member that is known not to be there. */
  addNew(member: Slice): void {
    while (!this.store.tryAdd(member)) {
      if (this.isSortedIntegers && parseInt64(member) === undefined) this.keepOrder();
      else this.unpack();
    }
  }

  /** Fills a new set with integers that are in ascending order. */
  fillWithIntegers(integers: readonly Int64[]): void {
    if ((this.store as PackedIntegers).tryFill(integers)) return;
    this.unpack();
    for (const integer of integers) this.addNew(this.entry.storage.digits(integer));
  }

  /** Fills a new set with the members of one that is too large to pack. */
  fillWithLarge({ store }: SetValue): void {
    this.adopt(SetTable.copyOf(store, this.entry.storage));
  }

  /** Chooses the form for the `count` members that are about to be added, given the first of them. */
  expect(count: number, first: Slice): void {
    const { setIntegers, setMembers } = this.entry.storage.limits;
    if (this.size === 0 && (count > setIntegers || parseInt64(first) === undefined)) this.keepOrder();
    if (count > (this.isSortedIntegers ? setIntegers : setMembers)) this.unpack();
  }

  /** From now on, while the set is small, integers too are listed in the order they were added. */
  keepOrder(): void {
    if (!this.isSortedIntegers) return;
    const { entry } = this;
    const members: Slice[] = [];
    if (this.size > 0) this.store.scan(0, Infinity, (member) => members.push(member));
    const at = entry.becomeInline(COUNT_BYTES);
    entry.block.setUint16(at, 0, true);
    entry.variant = true;
    this.store = new PackedMembers(entry);
    for (const member of members) this.addNew(member);
  }

  delete(member: Slice): boolean {
    const ref = this.store.find(member);
    if (ref !== NO_MEMBER) this.store.remove(ref, member);
    return ref !== NO_MEMBER;
  }

  /** The slices last until the set is next written. Sorted integers go to `visitInteger`, if it is given. */
  forEach(visit: MemberVisitor, visitInteger?: (integer: Int64) => void): void {
    const { store } = this;
    if (visitInteger && store instanceof PackedIntegers) store.forEachInteger(visitInteger);
    else store.scan(0, Infinity, visit);
  }

  /** Visits about `count` members, or all of a small set, and returns the next cursor or 0. */
  scan(cursor: number, count: number, visit: MemberVisitor): number {
    return this.store.scan(cursor, count, visit);
  }

  /** See `sample`. A slice is good only during its visit. */
  sample(count: number, visit: MemberVisitor): void {
    const { store } = this;
    if (Math.abs(count) === 1) return visit(store.memberAt(store.draw()));
    const draw = store instanceof PackedMembers ? undefined : (): number => store.draw();
    const population = { size: store.size, list: () => store.list(), draw };
    sample(population, count, this.entry.storage.random, (ref) => visit(store.memberAt(ref)));
  }

  /** Removes a member at random, after showing it. */
  pop(visit: MemberVisitor): void {
    const { store } = this;
    const ref = store.draw();
    const member = store.memberAt(ref);
    visit(member);
    store.remove(ref, member);
  }

  private unpack(): void {
    if (!(this.store instanceof SetTable)) this.adopt(SetTable.copyOf(this.store, this.entry.storage));
  }

  private adopt(table: SetTable): void {
    this.entry.becomeLarge(table);
    this.store = table;
  }
}

export const SET: ValueType<SetValue> = {
  code: TypeCode.Set,
  emptyBytes: COUNT_BYTES,
  open: (entry) => new SetValue(entry),
};
