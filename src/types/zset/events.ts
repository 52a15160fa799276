import { keyEvent, memberRemoval } from '../../store/events';

export const SortedSetEvent = {
  Zadd: keyEvent('zadd', 'z'),
  Zincr: keyEvent('zincr', 'z'),
  Zrem: memberRemoval('zrem', 'z'),
  Zpopmin: memberRemoval('zpopmin', 'z'),
  Zpopmax: memberRemoval('zpopmax', 'z'),
  Zremrangebyscore: memberRemoval('zremrangebyscore', 'z'),
  Zremrangebyrank: memberRemoval('zremrangebyrank', 'z'),
  Zremrangebylex: memberRemoval('zremrangebylex', 'z'),
  Zinterstore: keyEvent('zinterstore', 'z'),
  Zunionstore: keyEvent('zunionstore', 'z'),
  Zdiffstore: keyEvent('zdiffstore', 'z'),
  Zrangestore: keyEvent('zrangestore', 'z'),
  Zexpire: keyEvent('zexpire', 'z'),
  Zpersist: keyEvent('zpersist', 'z'),
  Zexpired: memberRemoval('zexpired', 'z'),
} as const;
