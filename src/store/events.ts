import { EventClass } from '../config/event-classes';

export interface KeyEvent {
  readonly name: string;
  readonly class: EventClass;
}

function event(name: string, eventClass: EventClass): KeyEvent {
  return { name, class: eventClass };
}

/** The keyspace notifications. */
export const Event = {
  Del: event('del', EventClass.Generic),
  Expire: event('expire', EventClass.Generic),
  Persist: event('persist', EventClass.Generic),
  RenameFrom: event('rename_from', EventClass.Generic),
  RenameTo: event('rename_to', EventClass.Generic),
  MoveFrom: event('move_from', EventClass.Generic),
  MoveTo: event('move_to', EventClass.Generic),
  CopyTo: event('copy_to', EventClass.Generic),
  Restore: event('restore', EventClass.Generic),

  Set: event('set', EventClass.String),
  Setrange: event('setrange', EventClass.String),
  Incrby: event('incrby', EventClass.String),
  Incrbyfloat: event('incrbyfloat', EventClass.String),
  Append: event('append', EventClass.String),
  Setbit: event('setbit', EventClass.String),
  Pfadd: event('pfadd', EventClass.String),

  Lpush: event('lpush', EventClass.List),
  Rpush: event('rpush', EventClass.List),
  Lpop: event('lpop', EventClass.List),
  Rpop: event('rpop', EventClass.List),
  Linsert: event('linsert', EventClass.List),
  Lset: event('lset', EventClass.List),
  Lrem: event('lrem', EventClass.List),
  Ltrim: event('ltrim', EventClass.List),
  Sortstore: event('sortstore', EventClass.List),

  Sadd: event('sadd', EventClass.Set),
  Srem: event('srem', EventClass.Set),
  Spop: event('spop', EventClass.Set),
  Sinterstore: event('sinterstore', EventClass.Set),
  Sunionstore: event('sunionstore', EventClass.Set),
  Sdiffstore: event('sdiffstore', EventClass.Set),

  Hset: event('hset', EventClass.Hash),
  Hincrby: event('hincrby', EventClass.Hash),
  Hincrbyfloat: event('hincrbyfloat', EventClass.Hash),
  Hdel: event('hdel', EventClass.Hash),
  Hexpire: event('hexpire', EventClass.Hash),
  Hpersist: event('hpersist', EventClass.Hash),
  Hexpired: event('hexpired', EventClass.Hash),

  Zadd: event('zadd', EventClass.SortedSet),
  Zincr: event('zincr', EventClass.SortedSet),
  Zrem: event('zrem', EventClass.SortedSet),
  Zpopmin: event('zpopmin', EventClass.SortedSet),
  Zpopmax: event('zpopmax', EventClass.SortedSet),
  Zremrangebyscore: event('zremrangebyscore', EventClass.SortedSet),
  Zremrangebyrank: event('zremrangebyrank', EventClass.SortedSet),
  Zremrangebylex: event('zremrangebylex', EventClass.SortedSet),
  Zinterstore: event('zinterstore', EventClass.SortedSet),
  Zunionstore: event('zunionstore', EventClass.SortedSet),
  Zdiffstore: event('zdiffstore', EventClass.SortedSet),
  Zrangestore: event('zrangestore', EventClass.SortedSet),
  Geosearchstore: event('geosearchstore', EventClass.SortedSet),
  Georadiusstore: event('georadiusstore', EventClass.SortedSet),

  Xadd: event('xadd', EventClass.Stream),
  Xdel: event('xdel', EventClass.Stream),
  Xtrim: event('xtrim', EventClass.Stream),
  Xsetid: event('xsetid', EventClass.Stream),
  XgroupCreate: event('xgroup-create', EventClass.Stream),
  XgroupSetid: event('xgroup-setid', EventClass.Stream),
  XgroupDestroy: event('xgroup-destroy', EventClass.Stream),
  XgroupCreateconsumer: event('xgroup-createconsumer', EventClass.Stream),
  XgroupDelconsumer: event('xgroup-delconsumer', EventClass.Stream),

  Expired: event('expired', EventClass.Expired),

  Evicted: event('evicted', EventClass.Evicted),

  New: event('new', EventClass.New),

  Keymiss: event('keymiss', EventClass.KeyMiss),
} as const;
