import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import {
  freePort,
  onBoth,
  startMayfly,
  startMayflyProcess,
  temporaryFolder,
  until,
} from '../support/servers';
import { Wire } from '../support/wire';
import { filesIn, range, recordingLog, runAll, untilInfo } from './support';

const keysIn = async (dir) => (await (await (await startMayfly({ dir })).connect()).call('KEYS', '*')).sort();

onBoth('Saving', (start) => {
  test('BGSAVE keeps the moment of the command', async () => {
    const dir = temporaryFolder();
    const wire = await (await start({ dir })).connect();
    const replies = await wire.pipeline([
      ['SET', 'before', 1],
      ['BGSAVE'],
      ['SET', 'after', 1],
      ['BGSAVE'],
      ['SAVE'],
    ]);
    expect(replies).toEqual([
      'OK',
      'Background saving started',
      'OK',
      ...range(2, () => error('already in progress')),
    ]);
    await untilInfo(wire, 'rdb_bgsave_in_progress', '0');
    expect(await wire.info('rdb_changes_since_last_save')).toBe('1');
    expect(await keysIn(dir)).toEqual(['before']);
  });

  test('bad arguments are refused', async () => {
    await play(await (await start({ dir: temporaryFolder(), 'enable-protected-configs': 'yes' })).connect(), [
      ['BGSAVE NOW', error('syntax error')],
      ['SHUTDOWN SAVE NOSAVE', error('syntax error')],
      ['SHUTDOWN ABORT NOW', error('syntax error')],
      ['SHUTDOWN ABORT', error('No shutdown in progress')],
      ['CONFIG SET save 60', error('Invalid save parameters')],
      ['CONFIG SET dbfilename ../dump.rdb', error("can't be a path")],
      ['CONFIG SET dir /no/such/folder', error('No such file or directory')],
      ['WAITAOF 1 0 0', error('appendonly is disabled')],
      ['WAITAOF 0 0 0', [0, 0]],
      ['WAITAOF 0 1 1', [0, 0]],
    ]);
  });

  test.each([
    ['', '3600 1', ['k']],
    ['', '', []],
    ['SAVE', '', ['k']],
    ['NOSAVE', '3600 1', []],
  ])('SHUTDOWN %s with save points "%s" leaves %j', async (option, save, keys) => {
    const dir = temporaryFolder();
    const wire = await (await start({ dir, save })).connect();
    await wire.call('SET', 'k', 'v');
    await expect(wire.run(`SHUTDOWN ${option}`)).rejects.toThrow('closed');
    expect(await keysIn(dir)).toEqual(keys);
  });
});

test('a server without a folder says so', async () => {
  await play(await (await startMayfly({ save: '1 0' })).connect(), [
    ...['SAVE', 'BGSAVE', 'BGREWRITEAOF', 'CONFIG SET appendonly yes'].map((line) => [
      line,
      error('in memory only'),
    ]),
    ['SET k v', 'OK'],
  ]);
  await expect(startMayfly({ appendonly: 'yes' })).rejects.toThrow('in memory only');
});

test.skipIf(process.platform === 'win32').each(['SIGTERM', 'SIGINT'])(
  'the command saves on %s',
  async (signal) => {
    const server = await startMayflyProcess({ save: '3600 1' });
    await (await server.connect()).call('SET', 'k', 'v');
    expect(await server.kill(signal)).toEqual([0, null]);
    expect(server.output()).toContain('A crash loses the writes since the last snapshot');
    expect(readdirSync(server.dir)).toEqual(['dump.rdb']);
    expect(await keysIn(server.dir)).toEqual(['k']);
  },
);

test('a save point needs both its time and its changes', async () => {
  const clock = new ManualClock(1_000_000);
  const wire = await (await startMayfly({ dir: temporaryFolder(), save: '60 2 600 1' }, { clock })).connect();
  await wire.call('SET', 'k', 'v');
  for (const timeMs of [1_599_000, 1_600_000]) {
    clock.set(timeMs);
    await new Promise((resolve) => setTimeout(resolve, 120));
  }
  await untilInfo(wire, 'rdb_changes_since_last_save', '0');
  expect([await wire.call('LASTSAVE'), await wire.info('rdb_saves')]).toEqual([1600, '1']);
});

test('while saving fails, writes and SHUTDOWN are refused and reads go on', async () => {
  const dir = temporaryFolder();
  const wire = await (await startMayfly({ dir, save: '3600 1' })).connect();
  mkdirSync(join(dir, 'dump.rdb/in-the-way'), { recursive: true });
  await runAll(wire, [['SET', 'k', 'v'], ['BGSAVE']]);
  await untilInfo(wire, 'rdb_last_bgsave_status', 'err');
  await play(wire, [
    ['SET k w', error('MISCONF')],
    ['GET k', 'v'],
    ['SHUTDOWN', error('Errors trying to SHUTDOWN')],
  ]);
  expect(readdirSync(dir).sort()).toEqual(['dump.rdb', 'dump.rdb.lock']);
  rmSync(join(dir, 'dump.rdb'), { recursive: true });
  await runAll(wire, [['SAVE'], ['SET', 'k', 'w']]);
});

test('keys and members come back in hash order, which the index takes as well as any other', async () => {
  const wire = await (await startMayfly()).connect();
  const names = range(6000, String);
  await runAll(wire, [
    ['MSET', ...names],
    ['SADD', 'set', ...names],
    ['DEBUG', 'RELOAD'],
  ]);
  expect(
    await wire.pipeline([
      ['EXISTS', ...names],
      ['SCARD', 'set'],
    ]),
  ).toEqual([3000, 6000]);
});

test('DEBUG RELOAD NOFLUSH keeps the present keys, and MERGE lets the saved ones win', async () => {
  const wire = await (await startMayfly({ dir: temporaryFolder() })).connect();
  await runAll(wire, [
    ['SET', 'both', 'saved'],
    ['SAVE'],
    ['MSET', 'both', 'present', 'new', 'x'.repeat(5000)],
  ]);
  expect((await wire.run('DEBUG RELOAD NOSAVE NOFLUSH')).error).toContain('Error trying to load the RDB');
  expect(await wire.run('GET both')).toBe('present');
  expect(await wire.run('DEBUG RELOAD NOSAVE NOFLUSH MERGE')).toBe('OK');
  expect(await wire.run('MGET both new')).toEqual(['saved', 'x'.repeat(5000)]);
  expect(await wire.run('DEBUG RELOAD NOSAVE')).toBe('OK');
  expect(await wire.run('KEYS *')).toEqual(['both']);
});

describe('At the start', () => {
  async function savedFolder(commands, environment) {
    const dir = temporaryFolder();
    const { connect, server } = await startMayfly({ dir }, environment);
    await runAll(await connect(), [...commands, ['SAVE']]);
    await server.close();
    return dir;
  }

  test('a damaged snapshot stops the server, and stays as it is', async () => {
    const dir = await savedFolder([['SET', 'k', 'value']]);
    const path = join(dir, 'dump.rdb');
    writeFileSync(path, readFileSync(path, 'latin1').replace('value', 'valve'), 'latin1');
    const before = filesIn(dir);
    await expect(startMayfly({ dir, save: '1 0' })).rejects.toThrow(
      /dump\.rdb at offset \d+: its checksum is wrong/,
    );
    expect(filesIn(dir)).toEqual(before);
  });

  test('what came due while the server was down has expired', async () => {
    const commands = [
      ['SET', 'k', 'v', 'EX', 5],
      ['HSET', 'h', 'a', 1, 'b', 2],
      ['HEXPIRE', 'h', 5, 'FIELDS', 1, 'a'],
    ];
    const dir = await savedFolder(commands, { clock: new ManualClock(1_000_000) });
    const wire = await (await startMayfly({ dir }, { clock: new ManualClock(2_000_000) })).connect();
    expect([await wire.info('expired_keys'), await wire.info('expired_subkeys')]).toEqual(['1', '1']);
  });

  test('a long load answers LOADING and logs its progress', async () => {
    const dir = await savedFolder([['MSET', ...range(20_000, (i) => i)]]);
    const [port, log, clock] = [await freePort(), recordingLog(), new ManualClock(0)];
    // Each step seems to take a second, and the load waits between slices until it is let go.
    const { soon } = clock;
    const held = [];
    let elapsedMs = 0;
    Object.assign(clock, {
      elapsedMs: () => (elapsedMs += 1000),
      soon: (work) => (held.length > 0 ? soon.call(clock, work) : held.push(work) && { cancel() {} }),
    });
    const starting = startMayfly({ dir, port }, { log, clock });
    await until(() => held.length > 0);
    const wire = await Wire.connect(port);
    expect([await wire.call('GET', 0), await wire.info('loading')]).toEqual([error('LOADING'), '1']);
    clock.soon = soon;
    for (const work of held) work();
    expect((await starting).server.persistence.loading.isActive).toBe(false);
    expect(await wire.call('DBSIZE')).toBe(10_000);
    expect(log.lines).toContainEqual(expect.stringMatching(/^Loading: [1-9]\d% of/));
    wire.close();
  });
});

onBoth(
  'BGSAVE CANCEL',
  (start) => {
    test('ends a save that runs, leaves the file alone, and is no failure', async () => {
      const dir = temporaryFolder();
      const wire = await (await start({ dir, 'rdb-key-save-delay': 100_000_000 })).connect();
      await play(wire, [
        ['BGSAVE CANCEL', error('not in progress or scheduled')],
        ['BGSAVE CANCEL SCHEDULE', error('syntax error')],
        ['SET k v'],
        ['BGSAVE'],
        ['BGSAVE CANCEL', 'Background saving cancelled'],
      ]);
      await untilInfo(wire, 'rdb_bgsave_in_progress', '0');
      expect([
        await wire.info('rdb_last_bgsave_status'),
        await wire.info('rdb_changes_since_last_save'),
      ]).toEqual(['ok', '1']);
      expect(Object.keys(filesIn(dir))).not.toContain('dump.rdb');
      const replies = await wire.pipeline([['MULTI'], ['BGSAVE'], ['BGSAVE', 'CANCEL'], ['EXEC']]);
      expect(replies.at(-1)).toEqual([
        'Background saving scheduled',
        'Scheduled background saving cancelled',
      ]);
    });
  },
  'Valkey',
);
