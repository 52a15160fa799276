import { keyEvent } from '../../store/events';

export const ListEvent = {
  Lpush: keyEvent('lpush', 'l'),
  Rpush: keyEvent('rpush', 'l'),
  Lpop: keyEvent('lpop', 'l'),
  Rpop: keyEvent('rpop', 'l'),
  Linsert: keyEvent('linsert', 'l'),
  Lset: keyEvent('lset', 'l'),
  Lrem: keyEvent('lrem', 'l'),
  Ltrim: keyEvent('ltrim', 'l'),
  Sortstore: keyEvent('sortstore', 'l'),
} as const;
