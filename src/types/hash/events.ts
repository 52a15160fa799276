import { keyEvent, memberRemoval } from '../../store/events';

export const HashEvent = {
  Hset: keyEvent('hset', 'h'),
  Hincrby: keyEvent('hincrby', 'h'),
  Hincrbyfloat: keyEvent('hincrbyfloat', 'h'),
  Hdel: memberRemoval('hdel', 'h'),
  Hexpire: keyEvent('hexpire', 'h'),
  Hpersist: keyEvent('hpersist', 'h'),
  Hexpired: memberRemoval('hexpired', 'h'),
} as const;
