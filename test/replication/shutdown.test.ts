import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { SILENT_LOG } from '../../src/base/log';
import { ManualClock } from '../../src/base/time/manual-clock';
import { embed } from '../embed/support';
import { between, error, play } from '../support/cases';
import { hasRedis, startMayfly, startMayflyProcess, until } from '../support/servers';
import { follow, node, startPromptRedis, untilInfo } from './support';

const FAILED = { error: 'ERR Errors trying to SHUTDOWN. Check logs.' };
const HAS_SIGNALS = process.platform !== 'win32';

/** The replica applies nothing until `catchUp` is called. */
async function startWithLaggingReplica(start, settings = {}, ...environment) {
  const primary = await node(start, { 'shutdown-timeout': 1000, ...settings }, ...environment);
  const replica = await node(startMayfly);
  await follow(replica, primary);
  await play(primary.wire, [['SET k old'], ['WAIT 1 0', 1]]);
  await replica.wire.run('CLIENT PAUSE 1000000 WRITE');
  await primary.wire.run('SET k new');
  return { ...primary, replica, catchUp: () => replica.wire.run('CLIENT UNPAUSE') };
}

const untilWaiting = ({ wire }) => until(() => wire.info('shutdown_in_milliseconds'));
const shutDown = async (server, line) => (await server.connect()).run(line).catch(() => 'closed');

describe.each([
  ['Mayfly', true, startMayflyProcess],
  ['Redis', hasRedis, startPromptRedis],
])('with a lagging replica, %s', (_, isThere, start) => {
  const ways = ['SHUTDOWN', 'SHUTDOWN NOSAVE FORCE', ...(HAS_SIGNALS ? ['SIGTERM'] : [])];
  test.skipIf(!isThere).each(ways)('waits for it on %s, serves reads and holds writes', async (way) => {
    const primary = await startWithLaggingReplica(start);
    if (way === 'SIGTERM') primary.child.kill(way);
    else shutDown(primary, way);
    expect(await untilWaiting(primary)).toEqual(between(900_000, 1_000_000));
    const late = shutDown(primary, 'SET k late');
    await untilInfo(primary, 'blocked_clients', way === 'SIGTERM' ? 1 : 2);
    expect(await primary.wire.run('GET k')).toBe('new');
    await primary.catchUp();
    expect([await primary.exited, await late]).toEqual([[0, null], 'closed']);
    expect(await primary.replica.wire.run('GET k')).toBe('new');
  });

  test.skipIf(!isThere).each([
    ['SHUTDOWN NOW', 1000],
    ['SHUTDOWN', 0],
    ['SHUTDOWN', 1],
  ])('ends without it on %s with a timeout of %i', async (line, seconds) => {
    const primary = await startWithLaggingReplica(start, { 'shutdown-timeout': seconds });
    expect([await shutDown(primary, line), await primary.exited]).toEqual(['closed', [0, null]]);
  });

  test.skipIf(!isThere)('goes on after SHUTDOWN ABORT', async () => {
    const primary = await startWithLaggingReplica(start);
    const first = shutDown(primary, 'SHUTDOWN');
    await untilWaiting(primary);
    const others = ['SHUTDOWN NOW', 'INCR n'].map((line) => shutDown(primary, line));
    await untilInfo(primary, 'blocked_clients', 3);
    expect(await primary.wire.run('SHUTDOWN ABORT')).toBe('OK');
    expect(await Promise.all([first, ...others])).toEqual([FAILED, FAILED, 1]);
    expect(await primary.wire.info('shutdown_in_milliseconds')).toBeUndefined();
    expect(await primary.wire.run('SHUTDOWN ABORT')).toEqual(error('No shutdown in progress'));
  });

  test.skipIf(!isThere)('goes on if it cannot save after the wait', async () => {
    const primary = await startWithLaggingReplica(start);
    mkdirSync(join(primary.dir, 'dump.rdb/in-the-way'), { recursive: true });
    const outcome = shutDown(primary, 'SHUTDOWN SAVE');
    await untilWaiting(primary);
    await primary.catchUp();
    expect([await outcome, await primary.wire.run('INCR n')]).toEqual([FAILED, 1]);
  });
});

test('the timeout is in real time, whatever the clock of the data does', async () => {
  const environment = { clock: new ManualClock(1e12) };
  const primary = await startWithLaggingReplica(startMayfly, { 'shutdown-timeout': 1 }, environment);
  expect(await shutDown(primary, 'SHUTDOWN')).toBe('closed');
});

describe.skipIf(!HAS_SIGNALS)('a signal', () => {
  test('of SIGINT, given twice, ends the wait and still saves', async () => {
    const primary = await startWithLaggingReplica(startMayflyProcess, { save: '3600 1' });
    primary.child.kill('SIGINT');
    await untilWaiting(primary);
    expect(await primary.kill('SIGINT')).toEqual([0, null]);
    expect(await (await node(startMayfly, { dir: primary.dir })).wire.run('GET k')).toBe('new');
  });

  test('that waits for an endless script does not keep SHUTDOWN NOSAVE waiting', async () => {
    const server = await node(startMayflyProcess, { save: '3600 1', 'busy-reply-threshold': 1 });
    shutDown(server, `EVAL "redis.call('SET', 'k', 'half') while true do end" 0`);
    await until(async () => (await server.wire.run('GET k'))?.error);
    server.child.kill('SIGTERM');
    await until(() => server.output().includes('Waiting for a script'));
    expect([await shutDown(server, 'SHUTDOWN NOSAVE'), await server.exited]).toEqual(['closed', [0, null]]);
  });
});

describe("with a lagging replica, an embedded server's close()", () => {
  async function startEmbedded(settings) {
    const { server, connect } = await embed(settings);
    return { port: server.port, connect, close: () => server.close() };
  }

  test('holds writes until it has caught up', async () => {
    const primary = await startWithLaggingReplica(startEmbedded);
    const closing = primary.close();
    const late = shutDown(primary, 'SET k late');
    await untilInfo(primary, 'blocked_clients', 1);
    await primary.catchUp();
    await closing;
    expect([await late, await primary.replica.wire.run('GET k')]).toEqual(['closed', 'new']);
  });

  test('gives up on it by default, and says so', async () => {
    const log = { ...SILENT_LOG, warn: vi.fn() };
    const primary = await startWithLaggingReplica(startEmbedded, { 'shutdown-timeout': undefined, log });
    await primary.close();
    expect(log.warn).toHaveBeenCalledWith(expect.stringContaining('may lack the last writes'));
  });
});
