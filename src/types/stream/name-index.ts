import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { ignoreShortage } from '../../base/errors';
import { type Handle, NULL } from '../../memory/memory';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { discard, type SlotVisitor, visitHandleAt } from '../../store/entries/slots';
import type { Storage } from '../../store/entries/storage';
import { Members, visitMemberSlots } from '../../store/members/members';
import { createMembers } from '../../store/members/scratch';

const SERIAL_BYTES = 4;

/**
 * Serials by name, behind a handle that its owner keeps. It only saves time, so no change fails: if memory runs out,
 * the index is dropped, which leaves the handle NULL.
 */
export class NameIndex {
  constructor(
    private readonly storage: Storage,
    private readonly home: Block,
    private readonly handleAt: number,
  ) {}

  find(name: Slice): number | undefined {
    const serial = new Members(this.entry).get(name);
    return serial?.block.getInt32(serial.start, true);
  }

  /** It makes the index if there is none. */
  add(serials: readonly number[], nameOf: (serial: number) => Slice): void {
    const value = new Slice(this.storage.digitBlock, 0, SERIAL_BYTES);
    this.change((members) => {
      for (const serial of serials) {
        value.block.setInt32(0, serial, true);
        members.addNew(nameOf(serial), value);
      }
    });
  }

  delete(name: Slice): void {
    this.change((members) => members.delete(name));
  }

  drop(): void {
    if (this.handle !== NULL) discard(this.storage, this.handle, { visitSlots: visitMemberSlots });
    this.handle = NULL;
  }

  visitSlots(cursor: number, visit: SlotVisitor): number {
    if (cursor === 0) visitHandleAt(this.home, this.handleAt, visit);
    if (this.handle === NULL) return 0;
    const { entry } = this;
    return entry.flags & OWNS_SLOTS ? visitMemberSlots(entry, cursor, visit) : 0;
  }

  private get handle(): Handle {
    return this.home.getInt32(this.handleAt, true);
  }

  private set handle(handle: Handle) {
    this.home.setInt32(this.handleAt, handle, true);
  }

  private get entry(): Entry {
    return Entry.openPart(this.storage, NO_OWNER, this.handle);
  }

  private change(edit: (members: Members) => void): void {
    let members: Members | undefined;
    try {
      members = this.handle === NULL ? createMembers(this.storage) : new Members(this.entry);
      edit(members);
      this.handle = members.entry.handle;
    } catch (error) {
      this.handle = members?.entry.handle ?? NULL;
      this.drop();
      ignoreShortage(error);
    }
  }
}
