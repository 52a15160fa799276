import type { MemberKind } from '../../engine/shared/members/kind';
import { MEMBERS } from '../../engine/shared/members/syntax';
import { SortedSetEvent } from './events';
import type { SortedSet } from './sorted-set';
import { SORTED_SET } from './type';

export const SORTED_SET_MEMBERS: MemberKind<SortedSet> = {
  type: SORTED_SET,
  prefix: 'Z',
  syntax: MEMBERS,
  events: { expire: SortedSetEvent.Zexpire, persist: SortedSetEvent.Zpersist, remove: SortedSetEvent.Zrem },
};
