import { VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const KEYS = 1_000_000;
const SET = ['SET', 'key:__rand_int__', VALUE];

/** With no rewrites: Redis does those in a child process, whose time would not be counted. */
function logged(appendfsync: string): Dataset {
  return {
    settings: { appendonly: 'yes', appendfsync, 'auto-aof-rewrite-percentage': 0 },
    load: (server) => fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE]),
  };
}

const everySecond = logged('everysec');

export const title = 'Writes with the append-only log on';
export const rows: readonly Row[] = [
  { name: 'SET, everysec', data: everySecond, command: SET },
  { name: 'SET, everysec, no pipeline', data: everySecond, command: SET, pipeline: 1 },
  { name: 'SET, always', data: logged('always'), command: SET },
];
