import type { Draw, Profile } from './profile';

const page = (draw: Draw): string => `cache:page:/products/${draw.popular(60_000)}`;
const session = (draw: Draw): string => `session:${draw.popular(100_000)}`;
const board = (draw: Draw): string => `leaderboard:${draw.popular(1000)}`;
const player = (draw: Draw): string => `player:${draw.rank(500, 0.5)}`;
const feed = (draw: Draw): string => `feed:${draw.popular(10_000)}`;
const tags = (draw: Draw): string => `tags:${draw.popular(20_000)}`;
const tag = (draw: Draw): string => `topic-${draw.rank(40, 0.8)}`;
const events = (draw: Draw): string => `events:${draw.popular(200)}`;
const timestamp = (draw: Draw): number => 1_800_000_000_000 + draw.between(0, 1e9);

export const WEB_APP: Profile = {
  name: 'Web app',
  actions: [
    [22, (draw) => [['GET', page(draw)]]],
    [6, (draw) => [['SET', page(draw), draw.textBetween(100, 3000), 'EX', draw.between(300, 3600)]]],
    [
      3,
      (draw) => {
        const key = session(draw);
        const login = ['user', draw.between(1, 1e6), 'token', draw.textBetween(100, 300)];
        return [
          ['HSET', key, ...login, 'ip', `10.0.${draw.between(0, 255)}.7`, 'seen', timestamp(draw)],
          ['HEXPIRE', key, 900, 'FIELDS', 1, 'token'],
          ['EXPIRE', key, 86_400],
        ];
      },
    ],
    [9, (draw) => [['HGETALL', session(draw)]]],
    [4, (draw) => [['HGET', session(draw), 'token']]],
    [4, (draw) => [['HSET', session(draw), 'seen', timestamp(draw)]]],
    [
      4,
      (draw) => {
        const key = `rate:${draw.popular(50_000)}`;
        return [['MULTI'], ['INCR', key], ['EXPIRE', key, 60, 'NX'], ['EXEC']];
      },
    ],
    [5, (draw) => [['ZINCRBY', board(draw), draw.between(1, 50), player(draw)]]],
    [1, (draw) => [['ZREVRANGE', board(draw), 0, 9, 'WITHSCORES']]],
    [1, (draw) => [['ZREVRANK', board(draw), player(draw)]]],
    [
      3,
      (draw) => {
        const key = feed(draw);
        return [
          ['LPUSH', key, draw.textBetween(40, 160)],
          ['LTRIM', key, 0, 49],
        ];
      },
    ],
    [1, (draw) => [['LRANGE', feed(draw), 0, 9]]],
    [3, (draw) => [['SADD', tags(draw), tag(draw)]]],
    [3, (draw) => [['SISMEMBER', tags(draw), tag(draw)]]],
    [1, (draw) => [['SMEMBERS', tags(draw)]]],
    [
      3,
      (draw) => {
        const entry = ['type', 'click', 'user', draw.between(1, 1e6), 'path', draw.textBetween(20, 80)];
        return [['XADD', events(draw), 'MAXLEN', '~', 500, '*', ...entry]];
      },
    ],
    [
      2,
      (draw) => {
        const key = `lock:order:${draw.popular(100_000)}`;
        return [
          ['SET', key, draw.text(22), 'NX', 'PX', 5000],
          ['DEL', key],
        ];
      },
    ],
  ],
};
