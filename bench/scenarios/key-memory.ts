import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { measureFootprints } from '../support/footprint';
import { fill, padded } from '../support/load';

const count = 2_000_000;

export const scenario: Scenario = async (bench) => [
  await measureFootprints(bench, 'Resident bytes per key, 2M keys', [
    {
      name: 'String with a TTL',
      count,
      load: (server) => fill(server, count, (i) => ['SET', `key:${padded(i)}`, VALUE, 'EX', 3600]),
    },
    {
      name: 'String',
      count,
      load: (server) => fill(server, count, (i) => ['SET', `key:${padded(i)}`, VALUE]),
    },
    {
      name: 'Hash of four fields, one with a TTL',
      count,
      load: (server) =>
        fill(server, count * 2, (i) => {
          const key = `key:${padded(i >> 1)}`;
          if (i % 2 === 1) return ['HEXPIRE', key, 3600, 'FIELDS', 1, 'code'];
          return ['HSET', key, 'name', 'someone', 'city', 'somewhere', 'plan', 'basic', 'code', '482913'];
        }),
    },
  ]),
];
