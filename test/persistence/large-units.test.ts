// A script's or a transaction's writes, however many, reach the log and replicas whole.
// MAYFLY_UNIT_MB=3000 tries a unit of several GiB.

import { expect, test } from 'vitest';
import { follow, inStep, node } from '../replication/support';
import { startMayflyProcess } from '../support/servers';

const UNIT_MB = Number(process.env.MAYFLY_UNIT_MB ?? 20);
const SETTINGS = {
  appendonly: 'yes',
  appendfsync: 'no',
  'auto-aof-rewrite-percentage': 0,
  'client-output-buffer-limit': ['replica', 0, 0, 0],
};

const startSmall = (settings) => startMayflyProcess(settings, ['--max-old-space-size=48']);

test.each([
  ['many', "for i = 1, 400000 do redis.call('HSET', 'k', i, i) end", ['HLEN', 'k'], 400_000],
  [
    'large',
    `local text = string.rep('x', 1000000)
     for i = 1, ${UNIT_MB} do redis.call('MSET', 'a', text, 'b', i) redis.call('INCR', 'k') end`,
    ['GET', 'k'],
    String(UNIT_MB),
  ],
])(
  '%s writes need little heap, on a replica or at a restart',
  { timeout: 600_000 },
  async (_, script, read, value) => {
    const [primary, replica] = [await node(startSmall, SETTINGS), await node(startSmall)];
    await follow(replica, primary);
    expect(await primary.wire.call('EVAL', script, 0)).toBeNull();
    await primary.wire.call('WAIT', 1, 0);
    await inStep(primary, replica);
    expect([await replica.wire.call(...read), await primary.wire.info('sync_full')]).toEqual([value, '1']);
    await primary.kill();
    const restarted = await node(startSmall, { ...SETTINGS, dir: primary.dir });
    expect(await restarted.wire.call(...read)).toBe(value);
  },
);
