import { keyEvent } from '../../store/events';

export const HashEvent = {
  Hset: keyEvent('hset', 'h'),
  Hincrby: keyEvent('hincrby', 'h'),
  Hincrbyfloat: keyEvent('hincrbyfloat', 'h'),
  Hdel: keyEvent('hdel', 'h'),
  Hexpire: keyEvent('hexpire', 'h'),
  Hpersist: keyEvent('hpersist', 'h'),
  Hexpired: keyEvent('hexpired', 'h'),
} as const;
