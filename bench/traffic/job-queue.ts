import type { Draw, Profile } from './profile';

const queue = (draw: Draw): string => `queue:${draw.rank(20, 0.8)}`;
const jobId = (draw: Draw): number => draw.popular(150_000, 0.1);
const timestamp = (draw: Draw): number => 1_800_000_000_000 + draw.between(0, 1e7);

/** Producers and workers, with the plain commands that queue libraries send. */
export const JOB_QUEUE: Profile = {
  name: 'Job queue',
  actions: [
    [
      10,
      (draw) => {
        const [name, id] = [queue(draw), jobId(draw)];
        return [
          ['MULTI'],
          ['INCR', `${name}:id`],
          [
            'HSET',
            `job:${id}`,
            'name',
            'send-mail',
            'data',
            draw.textBetween(60, 1200),
            'at',
            timestamp(draw),
          ],
          ['LPUSH', `${name}:wait`, id],
          ['XADD', `${name}:events`, 'MAXLEN', '~', 10_000, '*', 'event', 'waiting', 'jobId', id],
          ['EXEC'],
        ];
      },
    ],
    [
      10,
      (draw) => {
        const [name, id] = [queue(draw), jobId(draw)];
        return [
          ['LMOVE', `${name}:wait`, `${name}:active`, 'RIGHT', 'LEFT'],
          ['SET', `job:${id}:lock`, draw.text(36), 'PX', 30_000],
          ['HINCRBY', `job:${id}`, 'attempts', 1],
          ['HGETALL', `job:${id}`],
          ['RPOP', `${name}:active`],
          ['ZADD', `${name}:completed`, timestamp(draw), id],
          ['ZREMRANGEBYRANK', `${name}:completed`, 0, -1001],
          ['DEL', `job:${id}:lock`],
          ['EXPIRE', `job:${id}`, 3600],
        ];
      },
    ],
    [3, (draw) => [['ZADD', `${queue(draw)}:delayed`, timestamp(draw), jobId(draw)]]],
    [3, (draw) => [['ZRANGEBYSCORE', `${queue(draw)}:delayed`, 0, timestamp(draw), 'LIMIT', 0, 1]]],
    [2, (draw) => [['ZPOPMIN', `${queue(draw)}:delayed`]]],
    [2, (draw) => [['XREVRANGE', `${queue(draw)}:events`, '+', '-', 'COUNT', 5]]],
    [2, (draw) => [['LLEN', `${queue(draw)}:wait`]]],
    [2, (draw) => [['SADD', 'workers', `worker-${draw.rank(200, 0.1)}`]]],
  ],
};
