// A replica's data and the files on disk never differ from the primary's data unnoticed.

import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Hash } from '../../src/types/hash/hash';
import { contentsOf } from '../persistence/support';
import { error, play } from '../support/cases';
import { hasRedis, startMayfly, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { follow, inStep, node, startPromptRedis, untilInfo } from './support';

async function restartAfterKill(server, settings) {
  await server.kill();
  return node(startMayfly, { ...settings, dir: server.dir });
}

describe.each([
  ['save points', { save: '3600 1' }],
  ['the log', { appendonly: 'yes' }],
])('a replica with %s', (_, settings) => {
  test.each([['Mayfly', startMayfly], ...(hasRedis ? [['Redis', startPromptRedis]] : [])])(
    'that syncs from %s, is promoted and is killed has what it synced',
    async (_, startPrimary) => {
      const [primary, replica] = [await node(startPrimary), await node(startMayflyProcess, settings)];
      await play(primary.wire, [['DEBUG POPULATE 50000']]);
      await play(replica.wire, [['SET old v'], ['SAVE']]);
      await follow(replica, primary);
      await play(replica.wire, [['REPLICAOF NO ONE'], ['SET new v']]);
      const restarted = await restartAfterKill(replica, settings);
      await play(restarted.wire, [
        ['EXISTS old', 0],
        ['DBSIZE', settings.appendonly ? 50_001 : 50_000],
      ]);
    },
  );

  test("that is killed after its primary's FLUSHALL has no old keys, and goes on from there", async () => {
    const primary = await node(startMayfly);
    await primary.wire.run('SET old v');
    const following = { ...settings, replicaof: `127.0.0.1 ${primary.port}` };
    const replica = await node(startMayflyProcess, following);
    await primary.wire.run('WAIT 1 0');
    await primary.wire.pipeline([['FLUSHALL'], ['INCR', 'n'], ['WAIT', 1, 0]]);
    await replica.kill();
    const alone = await node(startMayfly, { ...settings, dir: replica.dir });
    expect(await alone.wire.run('EXISTS old')).toBe(0);
    await alone.server.close();
    const restarted = await node(startMayfly, { ...following, dir: replica.dir });
    await inStep(primary, restarted);
    expect(await restarted.wire.run('GET n')).toBe('1');
  });

  test('that cannot store the snapshot as it comes saves the data itself', async () => {
    const [primary, replica] = [await node(startMayfly), await node(startMayflyProcess, settings)];
    const name = settings.save
      ? 'temp-received-dump.rdb'
      : 'appendonlydir/temp-received-appendonly.aof.base.rdb';
    mkdirSync(join(replica.dir, name));
    await primary.wire.run('SET k v');
    await follow(replica, primary);
    if (settings.save) await until(() => replica.output().includes('Saved '));
    expect(await (await restartAfterKill(replica, settings)).wire.run('GET k')).toBe('v');
  });
});

test('writes after the data was replaced are in the log when they are acknowledged', async () => {
  const settings = { appendonly: 'yes' };
  const server = await node(startMayflyProcess, settings);
  await play(server.wire, [
    ['SET a saved'],
    ['SAVE'],
    ['SET a logged'],
    ['DEBUG RELOAD NOSAVE'],
    ['SET b 1'],
  ]);
  expect(await (await restartAfterKill(server, settings)).wire.run('MGET a b')).toEqual(['saved', '1']);
});

test.each([
  [['LPUSH k v']],
  [['MULTI', 'LPUSH k v', 'INCR n', 'EXEC']],
  [['MULTI', 'INCR n', 'LPUSH k v', 'EXEC']],
])('a replica on which %j fails syncs again, and so does its own', async (lines) => {
  const [primary, last] = [await node(startMayfly), await node(startMayfly)];
  const middle = await node(startMayfly, { 'replica-read-only': 'no' });
  await follow(middle, primary);
  await follow(last, middle);
  await middle.wire.run('SET k local');
  await play(primary.wire, [...lines.map((line) => [line]), ['INCR n'], ['WAIT 1 0', 1]]);
  expect(await middle.wire.run('LRANGE k 0 -1')).toEqual(['v']);
  await inStep(primary, middle, last);
  for (const replica of [middle, last]) expect(await contentsOf(replica)).toEqual(await contentsOf(primary));
  expect(await primary.wire.info('sync_full')).toBe('2');
});

describe('a write that runs out of memory half way', () => {
  const HALF_WRITE = 'HSET h first 1 doomed 2';

  async function startCopied() {
    const { set } = Hash.prototype;
    const spy = vi.spyOn(Hash.prototype, 'set').mockImplementation(function (name, ...rest) {
      if (name.is('DOOMED')) throw OUT_OF_MEMORY;
      return set.call(this, name, ...rest);
    });
    const dir = temporaryFolder();
    const [primary, replica] = [await node(startMayfly, { dir, appendonly: 'yes' }), await node(startMayfly)];
    await follow(replica, primary);
    const expectSameEverywhere = async (syncs) => {
      const contents = await contentsOf(primary);
      await inStep(primary, replica);
      expect(await contentsOf(replica)).toEqual(contents);
      expect(await primary.wire.info('sync_full')).toBe(String(syncs));
      // Closing would rewrite a log that is behind, so this reads the files as a crash would leave them.
      const copy = temporaryFolder();
      cpSync(dir, copy, { recursive: true, filter: (path) => !path.endsWith('.lock') });
      expect(await contentsOf(await startMayfly({ dir: copy, appendonly: 'yes' }))).toEqual(contents);
    };
    onTestFinished(() => spy.mockRestore());
    return { ...primary, dir, expectSameEverywhere };
  }

  const makeLarge = (wire) => wire.call('HSET', 'h', 'large', 'x'.repeat(17 * 2 ** 20));

  test('is passed on as what its keys hold', async () => {
    const { wire, expectSameEverywhere } = await startCopied();
    await play(wire, [
      ['HSET h old 0'],
      ['EXPIRE h 1000'],
      [HALF_WRITE, error('OOM')],
      ['HSET empty doomed 1', error('OOM')],
      ['KEYS *', ['h']],
      ['HGET h first', '1'],
    ]);
    await expectSameEverywhere(1);
  });

  test('has the log rewritten and replicas synced if its keys are large, and later writes wait', async () => {
    const { wire, expectSameEverywhere } = await startCopied();
    await makeLarge(wire);
    await play(wire, [
      [HALF_WRITE, error('OOM')],
      ['HINCRBY h first 1', 2],
    ]);
    await expectSameEverywhere(2);
  });

  test('does not lose the other writes of its transaction', async () => {
    const { wire, expectSameEverywhere } = await startCopied();
    await makeLarge(wire);
    await play(wire, [['MULTI'], ['INCR n'], [HALF_WRITE], ['EXEC', [1, error('OOM')]]]);
    await expectSameEverywhere(2);
  });

  test('has later writes refused if the log cannot be rewritten', async () => {
    const { wire, dir } = await startCopied();
    await makeLarge(wire);
    mkdirSync(join(dir, 'appendonlydir/temp-appendonly.aof.base.rdb'));
    await play(wire, [
      [HALF_WRITE, error('OOM')],
      ['SET k v', error('MISCONF')],
    ]);
    rmSync(join(dir, 'appendonlydir/temp-appendonly.aof.base.rdb'), { recursive: true });
    await wire.run('BGREWRITEAOF');
    await untilInfo({ wire }, 'aof_last_write_status', 'ok');
    expect(await wire.run('SET k v')).toBe('OK');
  });
});
