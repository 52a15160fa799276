// Two servers in one folder.

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { startMayfly, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { filesIn, recordingLog } from './support';

const IN_USE = 'in use by another server';
const HAS_SIGNALS = process.platform !== 'win32';
const HAS_PROCFS = process.platform === 'linux';

const startElsewhere = (settings) =>
  startMayflyProcess(settings, ['--require', join(import.meta.dirname, 'elsewhere.cjs')]);

describe.each([
  ['save points', { save: '3600 1' }, 'dump.rdb.lock'],
  ['the log', { appendonly: 'yes' }, 'appendonlydir/appendonly.aof.lock'],
])('with %s', (_, settings, lockName) => {
  test('a second server cannot start until the first has stopped', async () => {
    const shared = { ...settings, dir: temporaryFolder() };
    const first = await startMayfly(shared);
    await expect(startMayfly(shared)).rejects.toThrow(IN_USE);
    await first.server.close();
    await startMayfly(shared);
  });

  test('a server on another machine keeps its lock, and goes on', async () => {
    const shared = { ...settings, dir: temporaryFolder() };
    const first = await startMayfly(shared);
    await expect(startElsewhere(shared)).rejects.toThrow(IN_USE);
    await play(await first.connect(), [['SET k v'], ['SAVE']]);
  });

  test('a lock of 0.2.0 is taken over, even if its process id is in use', async () => {
    const shared = { ...settings, dir: temporaryFolder() };
    await (await startMayfly(shared)).server.close();
    const bootMs = Date.now() - uptime() * 1000;
    const owner = { runId: 'a', host: hostname(), pid: process.ppid, processStartMs: 1, bootMs };
    writeFileSync(join(shared.dir, lockName), JSON.stringify(owner));
    await startMayfly(shared);
  });

  test('a lock that is deleted is put back', async () => {
    const shared = { ...settings, dir: temporaryFolder() };
    await startMayfly(shared);
    rmSync(join(shared.dir, lockName));
    await until(() => existsSync(join(shared.dir, lockName)));
    await expect(startMayfly(shared)).rejects.toThrow(IN_USE);
  });

  test.skipIf(!HAS_SIGNALS)(
    'a server that loses its lock in a stall acknowledges no more writes',
    async () => {
      const stalled = await startElsewhere(settings);
      const [writer, wire] = [await stalled.connect(), await stalled.connect()];
      await play(wire, [['SET k before'], ['SAVE']]);
      await writer.call('PING');
      stalled.child.kill('SIGSTOP');
      const heir = await startMayfly({ ...settings, dir: stalled.dir });
      await play(await heir.connect(), [['GET k', 'before'], ['SET k heir'], ['SAVE']]);
      await heir.server.close();
      const folder = join(stalled.dir, lockName, '..');
      const files = filesIn(folder);

      const outcome = writer.call('SET', 'k', 'late').catch(() => ({ error: 'MISCONF, or no reply' }));
      stalled.child.kill('SIGCONT');
      expect(await outcome).toEqual(error('MISCONF'));
      await play(wire, [
        ['SET k later', error('has been taken by another server')],
        ['EXISTS k', 1],
        ['SHUTDOWN', error('Errors trying to SHUTDOWN')],
      ]);
      expect(filesIn(folder)).toEqual(files);
      await play(wire, [['CONFIG SET save "" appendonly no'], ['SET k unsaved', 'OK']]);
    },
  );
});

describe.skipIf(!HAS_PROCFS)('on one machine', () => {
  const BOTH = { save: '3600 1', appendonly: 'yes' };

  test('a stopped server keeps its lock', async () => {
    const first = await startMayflyProcess(BOTH);
    first.child.kill('SIGSTOP');
    await expect(startMayfly({ ...BOTH, dir: first.dir })).rejects.toThrow(IN_USE);
  });

  test("a dead server's lock is taken without a wait, whoever has its process id", async () => {
    const [dead, other, log] = [await startMayflyProcess(BOTH), await startMayflyProcess(), recordingLog()];
    await dead.kill();
    const path = join(dead.dir, 'dump.rdb.lock');
    const pid = new RegExp(`\\b${dead.child.pid}\\b(?=,|/fd)`, 'g');
    writeFileSync(path, readFileSync(path, 'utf8').replace(pid, other.child.pid));
    await startMayfly({ ...BOTH, dir: dead.dir }, { log });
    expect(log.lines).not.toContainEqual(expect.stringContaining('Waiting'));
  });
});

test('a server without save points can neither save nor get any while another lives', async () => {
  const first = await startMayflyProcess({ save: '3600 1' });
  const wire = await (await startMayfly({ dir: first.dir })).connect();
  await play(wire, [
    ['SAVE', error(`process ${first.child.pid}`)],
    ['CONFIG SET save "60 1"', error(IN_USE)],
  ]);
  await first.kill();
  expect(await wire.call('SAVE')).toBe('OK');
});
