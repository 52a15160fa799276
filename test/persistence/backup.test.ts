// Redis 8.10's BACKUP and `preload-file`.

import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { hasRedis, startMayfly, startRedis, temporaryFolder, until } from '../support/servers';
import { contentsOf, filesIn, generatedCommands, YEAR_2100_MS } from './support';

const status = (state, message = '', start = expect.any(Number), end = 0) => [
  'state',
  state,
  'error',
  message,
  'start_time',
  start,
  'end_time',
  end,
];
const untilState = (wire, state) => until(async () => (await wire.run('BACKUP STATUS'))[1] === state);

async function startInFolder(settings, environment) {
  const dir = temporaryFolder();
  const server = await startMayfly({ dir, ...settings }, environment);
  return { ...server, dir, folder: join(dir, 'backupdir'), wire: await server.connect() };
}

async function sealedBackupOf(wire, ...steps) {
  await wire.run('BACKUP START');
  await untilState(wire, 'incrementing');
  await play(wire, [...steps, ['BACKUP SEAL', 'OK']]);
  return wire.run('BACKUP LIST');
}

test.each(['no', 'yes'])(
  'a backup holds the moment at which it was sealed (appendonly %s)',
  async (appendonly) => {
    const server = await startInFolder({ appendonly, 'rdb-key-save-delay': 100_000_000 });
    const { wire, folder } = server;
    await wire.pipeline(generatedCommands(1, 400));
    await play(wire, [['SET k v'], ['BACKUP START', 'OK']]);
    await untilState(wire, 'snapshotting');
    await wire.pipeline(generatedCommands(2, 400));
    await play(wire, [
      ['BACKUP LIST', []],
      ['BACKUP SEAL', error('No backup ready')],
      ['CONFIG SET rdb-key-save-delay 0'],
    ]);
    await untilState(wire, 'incrementing');
    await play(wire, [['BACKUP LIST', [join(folder, 'appendonly.aof.1.base.rdb')]], ['BGREWRITEAOF']]);
    await wire.pipeline(generatedCommands(3, 400));
    expect(await wire.info('backup_in_progress')).toBe('1');

    const expected = await contentsOf(server, { isExact: false });
    await play(wire, [['BACKUP SEAL', 'OK'], ['FLUSHALL']]);
    const paths = await wire.run('BACKUP LIST');
    expect(paths.map((path) => basename(path))).toEqual(readdirSync(folder).sort());
    await server.server.close();
    const restored = await startInFolder({ 'preload-file': `aof:${paths[2]}` });
    expect(await contentsOf(restored, { isExact: false })).toEqual(expected);
  },
);

test.skipIf(!hasRedis)('Redis starts from a backup as its log', async () => {
  const { wire, dir } = await startInFolder();
  await wire.run('SET a 1');
  await sealedBackupOf(wire, ['INCR a']);
  const redis = await startRedis({ dir, appendonly: 'yes', appenddirname: 'backupdir' });
  expect(await (await redis.connect()).run('GET a')).toBe('2');
});

test('the states follow each other, and only its own files are deleted', async () => {
  const clock = new ManualClock(YEAR_2100_MS);
  const { wire, folder } = await startInFolder({ 'backup-sealed-ttl': 60 }, { clock });
  await play(wire, [
    ['BACKUP STATUS', status('idle', '', 0)],
    ['BACKUP ABORT', error('No backup in progress')],
    ['BACKUP START', 'OK'],
    ['BACKUP START', error('already in progress')],
    ['BACKUP CLEANUP', error('in progress')],
    ['BACKUP ABORT', 'OK'],
    ['BACKUP STATUS', status('failed', 'aborted by user')],
  ]);
  await sealedBackupOf(wire);
  await play(wire, [
    ['BACKUP STATUS', status('sealed', '', YEAR_2100_MS / 1000, YEAR_2100_MS / 1000)],
    ['BACKUP START', error('not empty')],
  ]);
  writeFileSync(join(folder, 'notes'), '');
  clock.set(YEAR_2100_MS + 60_000);
  await untilState(wire, 'idle');
  await play(wire, [
    ['BACKUP START', error('not empty')],
    ['BACKUP CLEANUP', 'OK'],
  ]);
  expect(readdirSync(folder)).toEqual(['notes']);
});

test('a backup fails, and leaves nothing, if the data is replaced or the server stops', async () => {
  const { wire, folder, server } = await startInFolder();
  await wire.run('BACKUP START');
  await untilState(wire, 'incrementing');
  await play(wire, [
    ['DEBUG RELOAD'],
    ['BACKUP STATUS', status('failed', 'the data was replaced')],
    ['BACKUP START', 'OK'],
  ]);
  await untilState(wire, 'incrementing');
  await server.close();
  expect(readdirSync(folder)).toEqual([]);
});

test('a backup starts after its transaction, and is sealed before it', async () => {
  const { wire } = await startInFolder();
  await play(wire, [['MULTI'], ['INCR n'], ['BACKUP START'], ['INCR n'], ['EXEC', [1, 'OK', 2]]]);
  await untilState(wire, 'incrementing');
  await play(wire, [['MULTI'], ['INCR n'], ['BACKUP SEAL'], ['INCR n'], ['EXEC', [3, 'OK', 4]]]);
  const [base, , manifest] = await wire.run('BACKUP LIST');
  for (const source of [`rdb:${base}`, `aof:${manifest}`])
    await play((await startInFolder({ 'preload-file': source })).wire, [['GET n', '2']]);
});

test("a preloaded backup takes the place of the server's own log, and is not changed", async () => {
  const { wire, dir, server } = await startInFolder({ appendonly: 'yes' });
  const [, increment, manifest] = await sealedBackupOf(wire, ['SET kept 1']);
  await wire.run('SET later 1');
  await server.close();
  const before = filesIn(dirname(manifest));
  const settings = { dir, appendonly: 'yes', 'preload-file': `aof:${manifest}` };
  const restored = await startMayfly(settings);
  await (await restored.connect()).run('INCR kept');
  await restored.server.close();
  const again = await startMayfly({ dir, appendonly: 'yes' });
  await play(await again.connect(), [['MGET kept later', ['2', null]]]);
  await again.server.close();
  expect(filesIn(dirname(manifest))).toEqual(before);

  appendFileSync(increment, '*2\r\n');
  await expect(startMayfly(settings)).rejects.toThrow('it ends in mid-command');
  await expect(startMayfly({ dir, 'preload-file': `rdb:${increment}.none` })).rejects.toThrow(
    'it is missing',
  );
});
