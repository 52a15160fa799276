import { KEY, STRINGS, VALUE } from '../support/core';
import type { Dataset, Row } from '../support/throughput';

const SET = ['SET', KEY, VALUE];

/** With no rewrites: Redis does those in a child process, whose time would not be counted. */
function logged(appendfsync: string): Dataset {
  return {
    settings: { appendonly: 'yes', appendfsync, 'auto-aof-rewrite-percentage': 0 },
    load: STRINGS.load,
  };
}

const everySecond = logged('everysec');

export const title = 'Writes with the append-only log on';
export const rows: readonly Row[] = [
  { name: 'SET, everysec', data: everySecond, command: SET },
  { name: 'SET, everysec, no pipeline', data: everySecond, command: SET, pipeline: 1 },
  { name: 'SET, always', data: logged('always'), command: SET },
];
