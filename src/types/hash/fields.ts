import type { MemberKind } from '../../engine/shared/members/kind';
import { FIELDS } from '../../engine/shared/members/syntax';
import { HashEvent } from './events';
import type { Hash } from './hash';
import { HASH } from './type';

export const HASH_FIELDS: MemberKind<Hash> = {
  type: HASH,
  prefix: 'H',
  syntax: FIELDS,
  events: { expire: HashEvent.Hexpire, persist: HashEvent.Hpersist, remove: HashEvent.Hdel },
  countsLapsed: true,
};
