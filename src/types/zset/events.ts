import { keyEvent } from '../../store/events';

export const SortedSetEvent = {
  Zadd: keyEvent('zadd', 'z'),
  Zincr: keyEvent('zincr', 'z'),
  Zrem: keyEvent('zrem', 'z'),
  Zpopmin: keyEvent('zpopmin', 'z'),
  Zpopmax: keyEvent('zpopmax', 'z'),
  Zremrangebyscore: keyEvent('zremrangebyscore', 'z'),
  Zremrangebyrank: keyEvent('zremrangebyrank', 'z'),
  Zremrangebylex: keyEvent('zremrangebylex', 'z'),
  Zinterstore: keyEvent('zinterstore', 'z'),
  Zunionstore: keyEvent('zunionstore', 'z'),
  Zdiffstore: keyEvent('zdiffstore', 'z'),
  Zrangestore: keyEvent('zrangestore', 'z'),
  Zexpire: keyEvent('zexpire', 'z'),
  Zpersist: keyEvent('zpersist', 'z'),
  Zexpired: keyEvent('zexpired', 'z'),
} as const;
