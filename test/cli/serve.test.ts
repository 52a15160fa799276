import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json';
import { readable } from '../../src/cli/log';
import { BIN, isOnPath, startMayfly, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { Wire } from '../support/wire';

const run = (words, cwd = temporaryFolder()) =>
  spawnSync(process.execPath, [BIN, ...words], { cwd, encoding: 'utf8' });
const hasSignals = process.platform !== 'win32';

test('--help lists the subcommands and settings, and --version the version', () => {
  expect(run(['--help']).stdout).toMatch(/\n {2}cli .*\n {2}--port +The TCP port.*\(default: 6379\)/s);
  expect(run(['--version']).stdout).toContain(version);
});

test('a bad flag or a taken port gets one line', async () => {
  expect(run(['--prot', '1'])).toMatchObject({ status: 1, stderr: 'mayflydb: --prot: unknown setting\n' });
  const { port } = await startMayfly();
  const stderr = `mayflydb: Cannot listen on 127.0.0.1:${port}: the port is already in use\n`;
  expect(run(['--port', port])).toMatchObject({ status: 1, stderr });
  expect(run(['--port', port, '--daemonize', 'yes'])).toMatchObject({ status: 1, stderr });
});

test.skipIf(!hasSignals).each(['SIGINT', 'SIGTERM'])(
  'logs JSON lines, and exits cleanly on %s',
  async (signal) => {
    const server = await startMayflyProcess({ hz: 20, 'io-threads': 4 });
    await server.connect();
    expect(await server.kill(signal)).toEqual([0, null]);
    const lines = server.output().trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).msg)).toContain(
      'These settings have no effect in Mayfly: hz, io-threads',
    );
    expect(lines.map(readable)).toContainEqual(
      expect.stringMatching(/^\d\d:\d\d:\d\d INFO {2}\* Ready to accept connections\n$/),
    );
  },
);

test('a daemon is ready when the command returns, and keeps a pid file and a log file', async () => {
  const folder = temporaryFolder();
  const [pidfile, logfile] = [join(folder, 'pid'), join(folder, 'log')];
  const { status } = run(['--port 0', '--daemonize yes', '--pidfile pid', '--logfile log'], folder);
  onTestFinished(
    () => void (existsSync(pidfile) && process.kill(Number(readFileSync(pidfile, 'utf8')), 'SIGKILL')),
  );
  expect(status).toBe(0);
  const log = readFileSync(logfile, 'utf8');
  const wire = await Wire.connect(Number(/Listening on 127.0.0.1:(\d+)/.exec(log)[1]));
  expect(`${await wire.info('process_id')}\n`).toBe(readFileSync(pidfile, 'utf8'));
  await wire.run('CONFIG SET loglevel nothing');
  wire.send('SHUTDOWN');
  await until(() => !existsSync(pidfile));
  expect(readFileSync(logfile, 'utf8')).toBe(log);
});

describe.skipIf(!process.execve || !isOnPath('taskset'))('on one core', () => {
  /** Returns the running server's command line. The shell becomes the server, so the process is the same. */
  async function startWith(words, input = '') {
    const core = /Cpus_allowed_list:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
    const line = `exec taskset -c ${core} "$0" "$1" ${words} --port 0 --save '' --set-proc-title no --masterauth hush`;
    const child = spawn('bash', ['-c', line, process.execPath, BIN], { cwd: temporaryFolder() });
    const closed = once(child, 'close');
    onTestFinished(() => child.kill('SIGKILL') && closed);
    let output = '';
    child.stdin.end(input);
    child.stdout.on('data', (chunk) => (output += chunk));
    const [, port] = await until(() => /Listening on 127.0.0.1:(\d+)/.exec(output));
    const wire = await Wire.connect(Number(port));
    expect(await wire.run('CONFIG GET maxclients')).toEqual(['maxclients', '77']);
    return readFileSync(`/proc/${child.pid}/cmdline`, 'utf8');
  }

  test('the process starts again with one V8 thread, and keeps its input', async () => {
    const line = await startWith('-', 'maxclients 77');
    expect(line).toContain('--v8-pool-size=1 --disable-sigusr1');
    expect(line).not.toContain('hush');
  });

  test('a config file that is an open descriptor is still read', async () => {
    expect(await startWith('<(echo maxclients 77)')).not.toContain('--v8-pool-size');
  });
});
