import { Entry, NO_OWNER } from '../entries/entry';
import { discard } from '../entries/slots';
import type { Storage } from '../entries/storage';
import { setCounts } from './bucket';
import { EMPTY_MEMBERS_BYTES, Members, visitMemberSlots } from './members';

/** An empty collection that keeps no order and has no key. It lives in `members.entry.handle`. */
export function createMembers(storage: Storage): Members {
  const entry = Entry.allocatePart(storage, NO_OWNER, EMPTY_MEMBERS_BYTES);
  setCounts(entry, 0, 0);
  const members = new Members(entry);
  members.giveUpOrder();
  return members;
}

export function withScratchMembers(storage: Storage, use: (members: Members) => void): void {
  const members = createMembers(storage);
  try {
    use(members);
  } finally {
    discard(storage, members.entry.handle, { visitSlots: visitMemberSlots });
  }
}
