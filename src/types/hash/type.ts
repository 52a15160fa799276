import { NO_DEADLINE } from '../../memory/deadline-heap';
import { Digest } from '../../store/entries/digest';
import type { Entry } from '../../store/entries/entry';
import type { ValueType } from '../../store/entries/value-type';
import { EMPTY_MEMBERS_BYTES, prefetchMember, visitMemberSlots } from '../../store/members/members';
import { HASH_CODEC } from './codec';
import { HashEvent } from './events';
import { Hash } from './hash';

const open = (entry: Entry): Hash => new Hash(entry);

export const HASH: ValueType<Hash> = {
  code: 4,
  name: 'hash',
  emptyBytes: EMPTY_MEMBERS_BYTES,
  open,
  codec: HASH_CODEC,
  visitSlots: visitMemberSlots,
  prefetch: prefetchMember,
  members: { open, event: HashEvent.Hexpired, scheduled: HashEvent.Hexpire, command: 'HDEL' },
  digest(hash, digest) {
    hash.walk(0, Infinity, (name, value, deadline) => {
      const field = new Digest().mix(name).mix(value);
      digest.add(deadline === NO_DEADLINE ? field : field.add('!!hexpire!!'));
    });
  },
};
