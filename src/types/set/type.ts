import type { ValueType } from '../../store/entries/value-type';
import { prefetchMember, visitMemberSlots } from '../../store/members/members';
import { SET_CODEC } from './codec';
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
  digest: (set, digest) => set.walk(0, Infinity, (member) => digest.add(member)),
};
