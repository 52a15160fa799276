import type { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { aliasValue, discard, duplicateValue } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { NOWHERE } from '../../store/members/bucket';
import {
  EMPTY_MEMBERS_BYTES,
  Members,
  NO_VALUE,
  SPARE_FLAG,
  visitMemberSlots,
} from '../../store/members/members';
import { drawSpot, sampleMembers } from '../../store/members/sampling';
import { type NameVisitor, PackedIntegers } from './packed-integers';
import { limitsOf } from './settings';

/** The entry holds `Members`, and not sorted integers. */
const NAMED = SPARE_FLAG;

function startAsNames(entry: Entry): Entry {
  const start = entry.resize(EMPTY_MEMBERS_BYTES);
  entry.block.setInt32(start, 0, true);
  entry.flags |= NAMED;
  return entry;
}

/**
 * Distinct members. A set starts as sorted integers, then keeps the order of addition, then none. It never goes
 * back, and it moves on under the same conditions as in Redis, because clients see the order. Sorted integers have no
 * deadlines. Reads hide the members that are due.
 */
export class SetValue implements Value {
  /** Undefined while it holds sorted integers. */
  private members: Members | undefined;

  constructor(readonly entry: Entry) {
    this.members = entry.flags & NAMED ? new Members(entry) : undefined;
  }

  get encoding(): string {
    return this.members?.encoding ?? 'intset';
  }

  /** Includes those that are due. */
  get size(): number {
    return this.members ? this.members.size : this.packed.size;
  }

  get liveSize(): number {
    return this.members ? this.members.liveSize : this.packed.size;
  }

  get earliestDeadline(): number {
    return this.members ? this.members.earliestDeadline : NO_DEADLINE;
  }

  get hasDeadlines(): boolean {
    return this.earliestDeadline !== NO_DEADLINE;
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  get isSortedIntegers(): boolean {
    return !this.members;
  }

  /** The members of a set that `isSortedIntegers`. */
  get integers(): Int64[] {
    return this.packed.integers();
  }

  has(member: Slice): boolean {
    return this.members ? this.members.has(member) : this.packed.has(member);
  }

  get(member: Slice): Slice | undefined {
    return this.has(member) ? NO_VALUE : undefined;
  }

  /** NO_DEADLINE for a member without one, and undefined for no member. */
  deadlineOf(member: Slice): number | undefined {
    if (this.members) return this.members.deadlineOf(member);
    return this.packed.has(member) ? NO_DEADLINE : undefined;
  }

  /** The member must exist. */
  setDeadline(member: Slice, deadline: number): void {
    this.keepOrder().setDeadline(member, deadline);
  }

  /** Adds a member or gives it another deadline. Returns the one that it had: undefined if it is new. */
  put(member: Slice, deadline: number): number | undefined {
    if (!this.members && deadline === NO_DEADLINE) return this.add(member) ? undefined : NO_DEADLINE;
    const members = this.keepOrder();
    const spot = members.find(member);
    const previous = spot === NOWHERE ? undefined : members.deadlineAt(spot);
    if (spot === NOWHERE) this.admit(members, member);
    if (previous !== deadline) members.put(spot, member, NO_VALUE, deadline);
    return previous;
  }

  /** Returns whether the member is new; an old one keeps its deadline. The slice must not be of this set. */
  add(member: Slice): boolean {
    const { members } = this;
    if (members ? members.find(member) !== NOWHERE : this.packed.has(member)) return false;
    if (!members) this.addNew(member);
    else this.admit(members, member).put(NOWHERE, member, NO_VALUE, NO_DEADLINE);
    return true;
  }

  /** The same for a member that is known not to be there. */
  addNew(member: Slice): void {
    if (!this.members && this.packed.tryAdd(member)) return;
    const members =
      this.members ?? (parseInt64(member) === undefined ? this.keepOrder() : this.giveUpOrder());
    this.admit(members, member).addNew(member, NO_VALUE);
  }

  /** Fills a new set with integers that are in ascending order. */
  fillWithIntegers(integers: readonly Int64[]): void {
    if (this.packed.tryFill(integers)) return;
    this.giveUpOrder();
    for (const integer of integers) this.addNew(this.entry.storage.digits(integer));
  }

  /** Fills a new set with the members of one that keeps no order and has no deadlines. */
  fillWithUnordered(source: SetValue): void {
    duplicateValue(source.entry, this.entry, { visitSlots: visitMemberSlots });
    this.members = new Members(this.entry);
  }

  /** Chooses the form for the `count` members that are about to be added, given the first of them. */
  expect(count: number, first: Slice): void {
    const limits = limitsOf(this.entry.storage);
    if (
      !this.members &&
      this.size === 0 &&
      (count > limits['set-max-intset-entries'] || parseInt64(first) === undefined)
    )
      this.keepOrder();
    if (count > (this.members ? limits['set-max-listpack-entries'] : limits['set-max-intset-entries']))
      this.giveUpOrder();
  }

  /** From now on, while the set is small, integers too are listed in the order that they were added. */
  keepOrder(): Members {
    if (this.members) return this.members;
    const { entry } = this;
    if (this.packed.size > 0) this.rebuildAsNames();
    else startAsNames(entry);
    this.members = new Members(entry);
    return this.members;
  }

  delete(member: Slice): boolean {
    return this.members ? this.members.delete(member) : this.packed.delete(member);
  }

  /** The slices last until the set is next written. Sorted integers go to `visitInteger`, if it is given. */
  forEach(visit: NameVisitor, visitInteger?: (integer: Int64) => void): void {
    if (this.members) this.members.forEach(visit);
    else if (visitInteger) this.packed.forEachInteger(visitInteger);
    else this.packed.forEach(visit);
  }

  /** See `Members.walk`. */
  walk(cursor: number, count: number, visit: NameVisitor): number {
    if (this.members) return this.members.walk(cursor, count, visit, this.entry.storage.dueThrough);
    this.packed.forEach(visit);
    return 0;
  }

  /** The same with deadlines, and with the members that are due. */
  walkStored(cursor: number, count: number, visit: (member: Slice, deadline: number) => void): number {
    if (!this.members) return this.walk(cursor, count, (member) => visit(member, NO_DEADLINE));
    return this.members.walk(cursor, count, (member, _, deadline) => visit(member, deadline));
  }

  /** See `Members.scan`. */
  scan(cursor: number, count: number, visit: NameVisitor): number {
    return this.members ? this.members.scan(cursor, count, visit) : this.walk(0, count, visit);
  }

  /** See `sample`. A slice is good only during its visit. */
  sample(count: number, visit: NameVisitor): void {
    if (this.members) sampleMembers(this.members, count, visit);
    else this.packed.sample(count, visit);
  }

  /** Removes a member at random, after showing it. None may be due. */
  pop(visit: NameVisitor): void {
    const { members } = this;
    if (!members) return this.packed.pop(visit);
    const spot = drawSpot(members);
    visit(members.nameAt(spot));
    members.remove(spot);
  }

  private get packed(): PackedIntegers {
    return new PackedIntegers(this.entry);
  }

  /** Aside, so that running out of memory loses no member. */
  private rebuildAsNames(): void {
    const { storage } = this.entry;
    const aside = Entry.allocatePart(storage, NO_OWNER, EMPTY_MEMBERS_BYTES);
    try {
      const named = new SetValue(startAsNames(aside));
      for (const integer of this.integers) named.addNew(storage.digits(integer));
      aliasValue(aside, this.entry);
    } catch (error) {
      discard(storage, aside.handle, { visitSlots: visitMemberSlots });
      throw error;
    }
    storage.memory.free(aside.handle);
  }

  private giveUpOrder(): Members {
    const members = this.keepOrder();
    members.giveUpOrder();
    return members;
  }

  /** Gives up the order if Redis would for this new member. */
  private admit(members: Members, member: Slice): Members {
    const limits = limitsOf(this.entry.storage);
    if (
      members.size >= limits['set-max-listpack-entries'] ||
      member.length > limits['set-max-listpack-value']
    )
      members.giveUpOrder();
    return members;
  }
}
