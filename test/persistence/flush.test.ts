// What a flush does to snapshots, and they to it.

import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { play } from '../support/cases';
import { hasRedis, startMayfly, startMayflyProcess, startRedis, until } from '../support/servers';
import { range, runAll, untilInfo } from './support';

const SAVING = { save: '3600 1' };

describe.each([
  ['Mayfly', true, startMayflyProcess],
  ['Redis', hasRedis, startRedis],
])('FLUSHALL on %s', (_, isThere, start) => {
  async function keysAfterKill(server) {
    await server.kill();
    return (await (await start({ dir: server.dir })).connect()).call('KEYS', '*');
  }

  test
    .skipIf(!isThere)
    .each([
      [['FLUSHALL']],
      [['FLUSHALL ASYNC']],
      [['MULTI', 'FLUSHALL', 'EXEC']],
      [[`EVAL "redis.call('FLUSHALL')" 0`]],
    ])('with save points survives a kill: %j', async (lines) => {
    const server = await start(SAVING);
    const wire = await server.connect();
    await play(wire, [['SET k v'], ['SAVE'], ...lines.map((line) => [line])]);
    expect(await keysAfterKill(server)).toEqual([]);
  });

  test.skipIf(!isThere)('without save points ends a background save, and starts none', async () => {
    const server = await start();
    const wire = await server.connect();
    await wire.call('DEBUG', 'POPULATE', 300_000);
    if (start === startRedis) await wire.run('CONFIG SET rdb-key-save-delay 1000');
    await runAll(wire, [['BGSAVE'], ['FLUSHALL']]);
    await untilInfo(wire, 'rdb_bgsave_in_progress', '0');
    expect(existsSync(join(server.dir, 'dump.rdb'))).toBe(false);
    expect(await wire.info('rdb_last_bgsave_status')).toBe('ok');
  });

  test.skipIf(start === startRedis)('is saved with the rest of its transaction', async () => {
    const server = await start(SAVING);
    await play(await server.connect(), [
      ['SET old v'],
      ['SAVE'],
      ['MULTI'],
      ['FLUSHALL'],
      ['SET new v'],
      ['EXEC'],
    ]);
    expect(await keysAfterKill(server)).toEqual(['new']);
  });
});

describe.each(['noeviction', 'allkeys-lru'])('at the limit under %s, during a snapshot', (policy) => {
  const FILLER = 'x'.repeat(1000);
  const smallWrites = (prefix, count) => range(count, (i) => ['SET', `${prefix}:${i}`, FILLER]);

  /** The snapshot stays under way until the function that this returns is called. */
  async function holdSnapshot(wire, server) {
    await wire.call('CONFIG', 'SET', 'rdbcompression', 'no');
    const opener = new EventEmitter();
    const gate = once(opener, 'open');
    const ended = server.persistence.snapshots.stream(() => ({ write: () => gate }));
    await wire.call('CONFIG', 'SET', 'maxmemory-policy', policy, 'maxmemory', await wire.info('used_memory'));
    return () => opener.emit('open') && ended;
  }

  test.each([
    ['FLUSHDB', smallWrites('old', 10_000), ['FLUSHDB']],
    ['trimming a stream', range(10_000, () => ['XADD', 's', '*', 'f', FILLER]), ['XTRIM', 's', 'MAXLEN', 0]],
  ])('%s makes room for as much as it frees', async (_, filling, emptying) => {
    const { connect, server } = await startMayfly();
    const wire = await connect();
    await runAll(wire, [...smallWrites('kept', 100), ['SELECT', 1], ...filling]);
    const endSnapshot = await holdSnapshot(wire, server);
    await runAll(wire, [emptying, ...smallWrites('new', 8000)]);
    expect(await wire.info('evicted_keys')).toBe('0');
    expect(Number(await wire.info('mem_not_counted_for_evict'))).toBeGreaterThan(7_000_000);

    await until(async () => {
      const replies = await wire.pipeline(smallWrites('more', 4000));
      return replies.some((reply) => reply.error) || (await wire.info('evicted_keys')) !== '0';
    });
    await endSnapshot();
    expect(await wire.info('mem_not_counted_for_evict')).toBe('0');
  });
});
