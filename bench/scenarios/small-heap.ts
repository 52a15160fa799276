// Collections as apps hold them, with a JavaScript heap too small for an object for each key.

import { Random } from '../../src/base/random';
import { Bench, type Scenario } from '../support/bench';
import { type Footprint, measureFootprints } from '../support/footprint';
import { fill, type Words } from '../support/load';
import { Draw } from '../traffic/profile';

const HEAP_FLAG = '--max-old-space-size=96';

/** `commands` make one key. Each server gets the same. */
function keys(name: string, count: number, commands: (key: string, draw: Draw) => Words[]): Footprint {
  return {
    name,
    count,
    load(server, keyCount) {
      const draw = new Draw(new Random(1));
      const each = commands('key', draw).length;
      let made: Words[] = [];
      return fill(server, keyCount * each, (i) => {
        if (i % each === 0) made = commands(`key:${i / each}`, draw);
        return made[i % each];
      });
    },
  };
}

const login = (key: string, draw: Draw): Words => [
  ...[
    'HSET',
    key,
    'user',
    draw.between(1, 1e6),
    'role',
    'member',
    'token',
    draw.text(draw.between(100, 300)),
  ],
];
const url = (draw: Draw): string => `https://example.com/${draw.textBetween(20, 100)}`;
const entries = (key: string, draw: Draw): Words[] =>
  [1, 2, 3, 4].map(() => ['XADD', key, '*', 'event', 'paid', 'order', draw.text(16)]);

function leaderboard(key: string, draw: Draw): Words {
  const members = Array.from({ length: draw.between(100, 500) }, (_, i) => [
    draw.between(0, 1e5),
    `player:${i}`,
  ]);
  return ['ZADD', key, ...members.flat()];
}

export const scenario: Scenario = async ({ options }) => {
  const [node, otherNode] = [options.node, options.otherNode].map((words) => [...words, HEAP_FLAG]);
  const bench = new Bench({ ...options, node, otherNode });
  return [
    await measureFootprints(bench, 'Resident bytes for each key, with a heap of 96 MB', [
      keys('1M hashes with a token', bench.size(1e6), (key, draw) => [login(key, draw)]),
      keys('The same, with a TTL on the token', bench.size(1e6), (key, draw) => [
        login(key, draw),
        ['HEXPIRE', key, 3600, 'FIELDS', 1, 'token'],
      ]),
      keys('500,000 sets of 4 URLs', bench.size(5e5), (key, draw) => [
        ['SADD', key, url(draw), url(draw), url(draw), url(draw)],
      ]),
      keys('500,000 streams of 4 entries', bench.size(5e5), entries),
      keys('The same, pending in a group', bench.size(5e5), (key, draw) => [
        ...entries(key, draw),
        ['XGROUP', 'CREATE', key, 'workers', 0],
        ['XREADGROUP', 'GROUP', 'workers', 'worker-1', 'STREAMS', key, '>'],
      ]),
      keys('20,000 sorted sets of 100 to 500', bench.size(2e4), (key, draw) => [leaderboard(key, draw)]),
    ]),
  ];
};
