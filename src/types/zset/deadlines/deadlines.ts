// The deadlines of a sorted set's members lie beside it, in a `Members` of their own that has only the names with
// one. It exists only while there are any. The leaves know nothing of it, and hold due members until they are removed.

import type { Slice } from '../../../base/bytes/slice';
import { ignoreShortage } from '../../../base/errors';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { VISIT_EFFORT } from '../../../memory/memory';
import { Entry, type EntryOwner } from '../../../store/entries/entry';
import { MEMBERS_TIMED, OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { discard } from '../../../store/entries/slots';
import { NOWHERE, type Spot } from '../../../store/members/bucket';
import { Members, NO_VALUE, visitMemberSlots } from '../../../store/members/members';
import { createMembers } from '../../../store/members/scratch';
import { DEADLINES, LONG_NAMES, TREE } from '../flags';
import { formatTrailer, readTrailer, TRAILER_BYTES, Trailer, writeTrailer } from './trailer';

/** A view. `addTo` and `discard` may move the set's entry. */
export class Deadlines implements EntryOwner {
  readonly members: Members;

  /** The entry has the DEADLINES flag. */
  constructor(private readonly entry: Entry) {
    this.members = new Members(Entry.openPart(entry.storage, this, readTrailer(entry, Trailer.Members)));
  }

  static addTo(entry: Entry): void {
    if (!(entry.flags & MEMBERS_TIMED)) entry.widenHeader(MEMBERS_TIMED);
    const { handle } = createMembers(entry.storage).entry;
    try {
      entry.splice(entry.valueLength, 0, TRAILER_BYTES);
    } catch (error) {
      entry.storage.memory.free(handle);
      throw error;
    }
    formatTrailer(entry, handle);
    entry.flags |= DEADLINES | OWNS_SLOTS;
  }

  /** Whether or not it is due. */
  of(name: Slice): number {
    const spot = this.members.find(name);
    return spot === NOWHERE ? NO_DEADLINE : this.members.deadlineAt(spot);
  }

  isDue(name: Slice): boolean {
    return this.of(name) <= this.entry.storage.dueThrough;
  }

  /** Returns whether that was a change. With NO_DEADLINE, it never fails. */
  set(name: Slice, deadline: number): boolean {
    const { members } = this;
    const spot = members.find(name);
    if (deadline === NO_DEADLINE) return spot !== NOWHERE && this.remove(spot);
    if (spot !== NOWHERE && members.deadlineAt(spot) === deadline) return false;
    members.put(spot, name, NO_VALUE, deadline);
    return true;
  }

  /** Makes the set one without deadlines again. The view is no good after it. */
  discard(): void {
    const { entry } = this;
    discard(entry.storage, this.members.entry.handle, { visitSlots: visitMemberSlots });
    entry.splice(entry.valueLength - TRAILER_BYTES, TRAILER_BYTES, 0);
    entry.flags &= entry.flags & (TREE | LONG_NAMES) ? ~DEADLINES : ~(DEADLINES | OWNS_SLOTS);
    entry.owner.scheduleMembers(entry, NO_DEADLINE);
  }

  /** A command has had to pass over this many due members. */
  addArrears(count: number): void {
    this.entry.storage.memory.spend(count * VISIT_EFFORT);
    const arrears = readTrailer(this.entry, Trailer.Arrears) + count;
    writeTrailer(this.entry, Trailer.Arrears, Math.min(arrears, this.members.size));
  }

  takeArrears(): number {
    const arrears = readTrailer(this.entry, Trailer.Arrears);
    writeTrailer(this.entry, Trailer.Arrears, 0);
    return arrears;
  }

  moved({ handle }: Entry): void {
    writeTrailer(this.entry, Trailer.Members, handle);
  }

  scheduleMembers(_: Entry, deadline: number): void {
    this.entry.owner.scheduleMembers(this.entry, deadline);
  }

  private remove(spot: Spot): true {
    try {
      this.members.remove(spot);
    } catch (error) {
      ignoreShortage(error);
    }
    return true;
  }
}
