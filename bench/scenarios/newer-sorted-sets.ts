import { onMayflyAlone } from '../support/alone';
import { LARGE_SIZE, named } from '../support/collections';
import { fill, padded } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const ROOMS = 20_000;
const ROOM_SIZE = 50;
const REQUESTS = 192_000;
const ROOM = 'room:__rand_int__';
const ANYONE = 'm:__rand_int__';

const heartbeat = (key: string, score: number | string, name: string): (string | number)[] => [
  'ZADDEX',
  key,
  'EX',
  3600,
  'MEMBERS',
  1,
  score,
  name,
];

const rooms: Dataset = {
  load: (server) =>
    fill(server, ROOMS * ROOM_SIZE, (i) =>
      heartbeat(`room:${padded(i % ROOMS)}`, i, named(Math.floor(i / ROOMS))),
    ),
};
const crowd: Dataset = {
  load: (server) => fill(server, LARGE_SIZE, (i) => heartbeat('online', i, named(i))),
};

const onRooms = (name: string, command: Row['command'], requests = REQUESTS): Row => ({
  name: `${name}, 50 members`,
  data: rooms,
  keyspace: ROOMS,
  command,
  requests,
});
const onCrowd = (name: string, command: Row['command']): Row => ({
  name: `${name}, 1M members`,
  data: crowd,
  command,
  requests: REQUESTS,
});

export const scenario = onMayflyAlone('Sorted sets whose members all have deadlines, pipeline 64', [
  onRooms('ZADDEX', (random, i) =>
    heartbeat(`room:${padded(random.below(ROOMS))}`, LARGE_SIZE + i, named(random.below(ROOM_SIZE))),
  ),
  onRooms('ZTTL', ['ZTTL', ROOM, 'MEMBERS', 1, named(5)]),
  onRooms('ZRANGE of 10', ['ZRANGE', ROOM, 0, 9, 'REV']),
  onRooms(
    'ZINTER of two with AGGREGATE COUNT',
    ['ZINTER', 2, ROOM, ROOM, 'AGGREGATE', 'COUNT'],
    REQUESTS / 6,
  ),
  onCrowd('ZADDEX', heartbeat('online', '__rand_int__', ANYONE)),
  onCrowd('ZEXPIRE', ['ZEXPIRE', 'online', 3600, 'MEMBERS', 1, ANYONE]),
  onCrowd('ZMOVE there and back', (_, i) =>
    i % 2 === 0 ? ['ZMOVE', 'online', 'claimed', 'MIN'] : ['ZMOVE', 'claimed', 'online', 'MIN'],
  ),
]);
