import { NO_DEADLINE } from '../../memory/deadline-heap';
import { Digest } from '../../store/entries/digest';
import type { ValueType } from '../../store/entries/value-type';
import { Members, prefetchMember, visitMemberSlots } from '../../store/members/members';
import { SET_CODEC } from './codec';
import { SetEvent } from './events';
import { COUNT_BYTES } from './packed-integers';
import { SetValue } from './set';

export const SET: ValueType<SetValue> = {
  code: 2,
  name: 'set',
  emptyBytes: COUNT_BYTES,
  open: (entry) => new SetValue(entry),
  codec: SET_CODEC,
  visitSlots: visitMemberSlots,
  prefetch: prefetchMember,
  members: {
    open: (entry) => new Members(entry),
    event: SetEvent.Sexpired,
    scheduled: SetEvent.Sexpire,
    command: 'SREM',
  },
  digest(set, digest) {
    set.walkStored(0, Infinity, (member, deadline) => {
      digest.add(deadline === NO_DEADLINE ? member : new Digest().mix(member).add('!!sexpire!!'));
    });
  },
};
