import type { MemberKind } from '../../engine/shared/members/kind';
import { MEMBERS } from '../../engine/shared/members/syntax';
import { SetEvent } from './events';
import type { SetValue } from './set';
import { SET } from './type';

export const SET_MEMBERS: MemberKind<SetValue> = {
  type: SET,
  prefix: 'S',
  syntax: MEMBERS,
  events: { expire: SetEvent.Sexpire, persist: SetEvent.Spersist, remove: SetEvent.Srem },
};
