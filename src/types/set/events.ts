import { keyEvent, memberRemoval } from '../../store/events';

export const SetEvent = {
  Sadd: keyEvent('sadd', 's'),
  Srem: memberRemoval('srem', 's'),
  Spop: memberRemoval('spop', 's'),
  Sinterstore: keyEvent('sinterstore', 's'),
  Sunionstore: keyEvent('sunionstore', 's'),
  Sdiffstore: keyEvent('sdiffstore', 's'),
  Sexpire: keyEvent('sexpire', 's'),
  Spersist: keyEvent('spersist', 's'),
  Sexpired: memberRemoval('sexpired', 's'),
} as const;
