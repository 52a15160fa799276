import type { Random } from '../../src/base/random';
import type { Words } from './load';

/** One of many commands over every type, on `keys` keys of each. Collections stay bounded. */
export function mixedCommand(random: Random, keys: number, value: string): Words {
  const [id, n] = [random.below(keys), random.below(20)];
  const member = `member:${n}`;
  const commands: (() => Words)[] = [
    () => ['GET', `string:${id}`],
    () => ['SET', `string:${id}`, value],
    () => ['SET', `string:${id}`, value, 'EX', 3600],
    () => ['MGET', `string:${id}`, `string:${n}`],
    () => ['TTL', `string:${id}`],
    () => ['INCR', `counter:${id}`],
    () => ['EXPIRE', `counter:${id}`, 3600],
    () => ['DEL', `counter:${id}`],
    () => ['HSET', `hash:${id}`, member, value],
    () => ['HGET', `hash:${id}`, member],
    () => ['HGETALL', `hash:${id}`],
    () => ['HEXPIRE', `hash:${id}`, 3600, 'FIELDS', 1, member],
    () => ['LPUSH', `list:${id}`, value],
    () => ['LTRIM', `list:${id}`, 0, 9],
    () => ['RPOP', `list:${id}`],
    () => ['LRANGE', `list:${id}`, 0, 4],
    () => ['SADD', `set:${id}`, member],
    () => ['SISMEMBER', `set:${id}`, member],
    () => ['SREM', `set:${id}`, member],
    () => ['ZADD', `zset:${id}`, random.below(1000), member],
    () => ['ZINCRBY', `zset:${id}`, 1.5, member],
    () => ['ZRANGE', `zset:${id}`, 0, 4, 'WITHSCORES'],
    () => ['XADD', `stream:${n}`, 'MAXLEN', 100, '*', 'field', value],
    () => ['XRANGE', `stream:${n}`, '-', '+', 'COUNT', 2],
    () => ['SETBIT', `bits:${id}`, n * 10, 1],
    () => ['PFADD', `visitors:${n}`, id],
  ];
  return commands[random.below(commands.length)]();
}
