import type { Draw, Profile } from './profile';

const user = (draw: Draw): number => draw.popular(80_000, 0.7);
const room = (draw: Draw): number => draw.popular(5000, 0.9);
const timestamp = (draw: Draw): number => 1_800_000_000 + draw.between(0, 600);

/** Never profile or tune for this one: it shows whether gains on the others carry over. */
export const CHAT: Profile = {
  name: 'Chat, held out',
  actions: [
    [
      8,
      (draw) => {
        const [id, text] = [room(draw), draw.textBetween(10, 600)];
        return [
          ['XADD', `room:${id}:log`, 'MAXLEN', '~', 200, '*', 'from', user(draw), 'text', text],
          ['PUBLISH', `room:${id}`, text],
          ['HINCRBY', `unread:${user(draw)}`, id, 1],
        ];
      },
    ],
    [4, (draw) => [['XREVRANGE', `room:${room(draw)}:log`, '+', '-', 'COUNT', 10]]],
    [10, (draw) => [['ZADD', `room:${room(draw)}:online`, timestamp(draw), `user:${draw.rank(300, 0.6)}`]]],
    [3, (draw) => [['ZCOUNT', `room:${room(draw)}:online`, timestamp(draw), '+inf']]],
    [1, (draw) => [['ZREMRANGEBYSCORE', `room:${room(draw)}:online`, 0, timestamp(draw) - 500]]],
    [8, (draw) => [['SETEX', `typing:${user(draw)}`, 5, room(draw)]]],
    [6, (draw) => [['EXISTS', `typing:${user(draw)}`]]],
    [
      4,
      (draw) => [
        ['HSET', `profile:${user(draw)}`, 'name', draw.text(12), 'avatar', draw.textBetween(60, 180)],
      ],
    ],
    [10, (draw) => [['HMGET', `profile:${user(draw)}`, 'name', 'avatar']]],
    [4, (draw) => [['HGETALL', `unread:${user(draw)}`]]],
    [3, (draw) => [['HDEL', `unread:${user(draw)}`, room(draw)]]],
    [4, (draw) => [['SADD', `friends:${user(draw)}`, user(draw)]]],
    [2, (draw) => [['SINTER', `friends:${user(draw)}`, `friends:${user(draw)}`]]],
    [3, (draw) => [['RPUSH', `inbox:${user(draw)}`, draw.textBetween(30, 300)]]],
    [3, (draw) => [['LPOP', `inbox:${user(draw)}`, 5]]],
    [2, (draw) => [['PFADD', `room:${room(draw)}:visitors`, user(draw)]]],
  ],
};
