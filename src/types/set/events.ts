import { keyEvent } from '../../store/events';

export const SetEvent = {
  Sadd: keyEvent('sadd', 's'),
  Srem: keyEvent('srem', 's'),
  Spop: keyEvent('spop', 's'),
  Sinterstore: keyEvent('sinterstore', 's'),
  Sunionstore: keyEvent('sunionstore', 's'),
  Sdiffstore: keyEvent('sdiffstore', 's'),
  Sexpire: keyEvent('sexpire', 's'),
  Spersist: keyEvent('spersist', 's'),
  Sexpired: keyEvent('sexpired', 's'),
} as const;
