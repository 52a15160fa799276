// No reference server here has these: the replies follow the manuals of Redis 8.8 and 8.12.

import { expect, test } from 'vitest';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { error, play } from '../support/cases';
import { hasRedis, startMayfly, until } from '../support/servers';

const pair = (name, score) => [name, String(score)];

test.for(
  Object.entries({
    'ZMOVE takes from either end, or from between two scores': [
      ['ZADD from 1 a 2 b 2 c 3 d 4 e 5 f'],
      ['ZADD to 9 a 9 stays'],
      ['EXPIRE to 1000'],
      ['ZMOVE from to MIN', [pair('a', 1)]],
      ['ZMOVE from to max COUNT 2', [pair('f', 5), pair('e', 4)]],
      ['ZMOVE from to BYSCORE (1 3 COUNT 1', [pair('b', 2)]],
      ['ZMOVE from to BYSCORE 3 2', null],
      ['ZMOVE from to BYSCORE -inf +inf', [pair('c', 2), pair('d', 3)]],
      ['EXISTS from', 0],
      ['ZRANGE to 0 -1', ['a', 'b', 'c', 'd', 'e', 'f', 'stays']],
      ['PERSIST to', 1],
    ],
    'ZMOVEMEMBER takes each member once, if the destination meets the condition': [
      ['ZADD from 1 a 2 b 3 NX 4 d'],
      ['ZMOVEMEMBER from to XX MEMBERS 1 a', null],
      ['EXISTS to', 0],
      ['ZADD to 9 a 9 b'],
      ['ZMOVEMEMBER from to NX MEMBERS 4 a NX nobody NX', [pair('NX', 3)]],
      ['ZMOVEMEMBER from to MEMBERS 2 d b xx', [pair('b', 2)]],
      ['ZMOVEMEMBER from to MEMBERS 2 d a', [pair('d', 4), pair('a', 1)]],
      ['EXISTS from', 0],
    ],
    'nothing moves onto its own key, or where a request is wrong': [
      ['ZADD from 1 a'],
      ['SET text x'],
      ['ZMOVE from from MIN', null],
      ['ZMOVEMEMBER from from MEMBERS 1 a', null],
      ['BZMOVE missing missing MIN 0', null],
      ['ZMOVE missing text MIN', null],
      ['ZMOVE from text BYSCORE 5 6', error('WRONGTYPE')],
      ['ZMOVE from to LEFT', error('syntax')],
      ['ZMOVE from to BYSCORE 1', error('syntax')],
      ['ZMOVE from to BYSCORE x 1', error('min or max')],
      ['ZMOVE from to MIN COUNT 0', error('count should be greater than 0')],
      ['BZMOVE from to MIN -1', error('timeout is negative')],
      ['ZMOVEMEMBER from to MEMBERS 0 a', error('positive integer')],
      ['ZMOVEMEMBER from to MEMBERS 2 a', error('must match')],
      ['ZMOVEMEMBER from to MEMBERS 1 a b', error('syntax')],
      ['ZMOVEMEMBER from to NX MEMBERS 1 a NX', error('syntax')],
      ['ZMOVEMEMBER from to NX MEMBERS 1 a XX', error('not compatible')],
      ['ZCARD from', 1],
    ],
    'MAYFLY WHY names the member that moved last': [
      ['ZADD from 1 a 2 b 3 c 4 d'],
      ['ZMOVE from to MIN COUNT 2'],
      ['MAYFLY WHY from', expect.arrayContaining(['member', 'b'])],
    ],
    'AGGREGATE COUNT adds up the weights of the sets that have a member': [
      ['ZADD x inf a 7 b'],
      ['SADD y b c'],
      ['ZUNION 2 x y AGGREGATE COUNT WITHSCORES', ['a', '1', 'c', '1', 'b', '2']],
      ['ZINTER 2 x y AGGREGATE COUNT WEIGHTS 3 0.5 WITHSCORES', ['b', '3.5']],
      ['ZINTER 2 x y AGGREGATE COUNT AGGREGATE MAX WITHSCORES', ['b', '7']],
    ],
    'a polygon may lie far to one side of its centroid': [
      ['GEOADD g 1 80 north -170 80 west 1 10 south'],
      ['GEOSEARCH g BYPOLYGON 4 -179 75 179 75 179 85 -179 85 DESC', ['north', 'west']],
    ],
  }),
)('%s', async ([, steps]) => play((await node(startMayfly)).wire, steps));

test('BZMOVE waits for its source, takes what there is, and wakes those who wait for its destination', async () => {
  const { wire, connect } = await node(startMayfly);
  const [mover, popper] = [await connect(3), await connect()];
  const replies = [mover.run('BZMOVE from to MAX 0 COUNT 5'), popper.run('BZPOPMIN to 0')];
  await until(async () => (await wire.info('blocked_clients')) === '2');
  await wire.run('ZADD from 1 a 2 b');
  expect((await Promise.all(replies)).map((reply) => reply.flat().join())).toEqual(['b,2,a,1', 'to,a,1']);
});

test('a move is reported for the source and then for the destination, if that has changed', async () => {
  const { wire, connect } = await node(startMayfly, { 'notify-keyspace-events': 'Ezg' });
  await play(wire, [['ZADD from 1 a 2 b 3 c'], ['ZADD to 3 c']]);
  const listener = await connect();
  await listener.run('PSUBSCRIBE __keyevent*');
  await play(wire, [['ZMOVE from to MAX'], ['ZMOVE from to MIN'], ['ZMOVEMEMBER from to MEMBERS 1 b']]);
  for (const expected of ['zpopmax from', 'zpopmin from', 'zadd to', 'zrem from', 'del from', 'zadd to']) {
    expect((await listener.next()).slice(2).join(' ')).toBe(`__keyevent@0__:${expected}`);
  }
});

test.skipIf(!hasRedis)('a replica that knows none of these stays in step', async () => {
  const [primary, replica] = [await node(startMayfly), await node(startPromptRedis)];
  await follow(replica, primary);
  await primary.wire.call('ZADD', 'from', ...Array.from({ length: 1200 }, (_, i) => [i / 7, `m${i}`]).flat());
  await play(primary.wire, [
    ['ZMOVE from to BYSCORE 10 +inf'],
    ['BZMOVE from to MIN 0'],
    ['ZMOVEMEMBER to from MEMBERS 1 m500'],
    ['ZUNIONSTORE counts 2 from to AGGREGATE COUNT'],
    ['GEOADD g 1 1 in 9 9 out'],
    ['GEOSEARCHSTORE found g BYPOLYGON 3 0 0 3 0 1 3', 1],
  ]);
  await inStep(primary, replica);
  expect(await replica.wire.run('DEBUG DIGEST')).toBe(await primary.wire.run('DEBUG DIGEST'));
});
