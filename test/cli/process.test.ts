// The command as the operating system sees it: its title, its signals and its log.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { error } from '../support/cases';
import {
  BIN,
  isOnPath,
  onBoth,
  startMayfly,
  startMayflyProcess,
  temporaryFolder,
  until,
} from '../support/servers';
import { Wire } from '../support/wire';
import { commandLineOf, isLinux, launch } from './support';

/** An inspector that does open must not take the usual port. */
const NODE = [process.execPath, '--inspect-port=0'];
const hasSignals = process.platform !== 'win32';
const SECRETS = [
  '--requirepass',
  'hush1',
  '--masterauth=hush2',
  '--tls-key-file-pass hush3',
  '--user',
  'a',
  '>hush4',
];

/** Stays until its input ends, and echoes it. */
const ECHO = [process.execPath, '-e', 'process.stdin.pipe(process.stdout)'];

/** For a server that is not this process's child. */
async function serverBehind(folder) {
  const [pidfile, logfile] = [join(folder, 'pid'), join(folder, 'log')];
  const pid = await until(() => existsSync(pidfile) && Number(readFileSync(pidfile, 'utf8')));
  onTestFinished(() => void (existsSync(pidfile) && process.kill(pid, 'SIGKILL')));
  return { pid, pidfile, logfile };
}

onBoth('proc-title-template', (start) => {
  test('takes only known variables, and must leave something', async () => {
    const wire = await (await start()).connect();
    const set = (template) => wire.call('CONFIG', 'SET', 'proc-title-template', template);
    for (const bad of ['', '  ', '{nope}', '{TITLE}', '{}', '{title', 'a{', '{{{']) {
      expect(await set(bad), bad).toEqual(error('template format is invalid or contains unknown variables'));
    }
    for (const good of ['a}b', '{{', '{{nope}', '{{{port}']) expect(await set(good), good).toBe('OK');
    expect(await wire.run('CONFIG SET set-proc-title no')).toEqual(error('immutable'));
  });
});

describe.skipIf(!isLinux)('ps', () => {
  test("shows the server's address, and follows the settings", async () => {
    const { child, port, connect } = await startMayflyProcess({
      requirepass: 'hush',
      'cluster-enabled': 'yes',
    });
    expect(commandLineOf(child.pid)).toBe(`mayflydb 127.0.0.1:${port} [cluster]`);
    expect(readFileSync(`/proc/${child.pid}/comm`, 'utf8')).toBe('mayflydb\n');
    const wire = await connect();
    await wire.run('AUTH hush');
    await wire.run('CONFIG SET proc-title-template " {{{port} {tls-port} {config-file} {unixsocket}"');
    expect(commandLineOf(child.pid)).toBe(`{${port} 0 -`);
    await wire.run('CONFIG SET port 0');
    expect(commandLineOf(child.pid)).toBe(`{${await wire.info('tcp_port')} 0 -`);
  });

  test('shows the command line without its secrets, under set-proc-title no', async () => {
    const { child, connect } = launch([...NODE, BIN, ...SECRETS, '--port', '0', '--set-proc-title', 'no']);
    await connect();
    expect(commandLineOf(child.pid)).toBe(
      `${NODE.join(' ')} ${BIN} --requirepass * --masterauth * --tls-key-file-pass * --user * --port 0 --set-proc-title no`,
    );
  });

  test("shows none of a daemon's secrets", async () => {
    const cwd = temporaryFolder();
    spawnSync(process.execPath, [BIN, ...SECRETS, '--port 0', '--daemonize yes', '--pidfile pid'], { cwd });
    expect(commandLineOf((await serverBehind(cwd)).pid)).toMatch(/^mayflydb 127.0.0.1:[1-9]\d*$/);
  });

  test("shows none of the client's words, nor of run's", async () => {
    const { port } = await startMayfly({ requirepass: 'hush' });
    const client = launch([...NODE, BIN, 'cli', '-p', port, '-a', 'hush', 'subscribe', 'news']);
    const runner = launch([...NODE, BIN, 'run', ...SECRETS, '--', ...ECHO]);
    runner.child.stdin.write('news');
    await Promise.all([client.printed(/news/), runner.printed(/news/)]);
    expect([client, runner].map(({ child }) => commandLineOf(child.pid))).toEqual([
      'mayflydb cli',
      'mayflydb run',
    ]);
  });
});

describe.skipIf(!hasSignals)('SIGUSR1', () => {
  /** Node's flags for a process that runs `first` before the command, and says at its end if an inspector is open. */
  function watched(first = '') {
    const path = join(temporaryFolder(), 'preload.cjs');
    const last = "process.on('exit', () => console.log('inspector:', inspector.url() ? 'open' : 'closed'));";
    writeFileSync(path, `const inspector = require('node:inspector'); ${last} ${first}`);
    return [...NODE, '--require', path];
  }

  test('opens no inspector on the server', async () => {
    const { child, connect, exited, output } = launch([...watched(), BIN, '--port', '0']);
    const wire = await connect();
    child.kill('SIGUSR1');
    await wire.run('PING');
    child.kill('SIGTERM');
    expect(await exited).toEqual([0, null]);
    expect(output()).toContain('inspector: closed');
    expect(output()).not.toContain('Debugger');
  });

  test.each(['cli', 'run'])('opens none on %s', async (name) => {
    const words = name === 'cli' ? ['-p', (await startMayfly()).port] : ECHO;
    const { child, printed, exited, output } = launch([...watched(), BIN, name, ...words]);
    child.stdin.write('ECHO first\n');
    await printed(/first/);
    child.kill('SIGUSR1');
    child.stdin.end('ECHO second\n');
    expect(await exited).toEqual([0, null]);
    expect(output()).toMatch(/second\ninspector: closed/);
  });

  test('one that came while Node was starting is undone', async () => {
    const early = "process.kill(process.pid, 'SIGUSR1'); while (!inspector.url());";
    const { child, connect, printed } = launch([...watched(early), BIN, '--port', '0']);
    await (await connect()).run('PING');
    child.kill('SIGTERM');
    expect(await printed(/inspector: (\w+)/)).toBe('closed');
  });

  test('an inspector that was asked for stays', async () => {
    const { printed } = launch([...watched(), '--inspect=127.0.0.1:0', BIN, '--version']);
    expect(await printed(/inspector: (\w+)/)).toBe('open');
  });
});

describe.skipIf(!hasSignals)('the server outlives', () => {
  test('the signals that Redis outlives, and still saves at the end', async () => {
    const { child, connect, kill, dir } = await startMayflyProcess({ save: '3600 1' });
    const wire = await connect();
    for (const signal of ['SIGHUP', 'SIGPIPE', 'SIGUSR2', 'SIGALRM']) {
      child.kill(signal);
      expect(await wire.call('SET', signal, 1)).toBe('OK');
    }
    expect(await kill('SIGTERM')).toEqual([0, null]);
    expect(await (await (await startMayfly({ dir })).connect()).run('DBSIZE')).toBe(4);
  });

  test('the reader of its output', async () => {
    const { child, kill, dir } = await startMayflyProcess({ save: '3600 1' });
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await kill('SIGTERM')).toEqual([0, null]);
    expect(existsSync(join(dir, 'dump.rdb'))).toBe(true);
  });

  test.skipIf(!isLinux || !isOnPath('script'))('its terminal', async () => {
    const cwd = temporaryFolder();
    const line = `trap : HUP; '${process.execPath}' '${BIN}' --port 0 --pidfile pid; echo $? >new; mv new status`;
    const terminal = launch(['script', '--quiet', '--command', line, '/dev/null'], { cwd });
    const { pid } = await serverBehind(cwd);
    const wire = await Wire.connect(Number(await terminal.printed(/INFO {2}Listening on 127.0.0.1:(\d+)\D/)));
    terminal.child.kill('SIGKILL');
    await terminal.exited;
    process.kill(pid, 'SIGHUP');
    expect(await wire.run('SET k v')).toBe('OK');
    process.kill(pid, 'SIGTERM');
    await until(() => existsSync(join(cwd, 'status')));
    expect(readFileSync(join(cwd, 'status'), 'utf8')).toBe('0\n');
    expect(existsSync(join(cwd, 'dump.rdb'))).toBe(true);
  });
});

test('the next line goes to a new logfile, once the old one is renamed or deleted', async () => {
  const cwd = temporaryFolder();
  launch([...NODE, BIN, '--port', '0', '--pidfile', 'pid', '--logfile', 'log'], { cwd });
  const { logfile } = await serverBehind(cwd);
  const old = readFileSync(logfile, 'utf8');
  const port = Number(/Listening on 127.0.0.1:(\d+)/.exec(old)[1]);
  for (const rotate of [() => renameSync(logfile, `${logfile}.1`), () => rmSync(logfile)]) {
    rotate();
    const wire = await Wire.connect(port);
    wire.socket.write('GET / HTTP/1.1\r\n');
    await wire.closed;
    expect(JSON.parse(readFileSync(logfile, 'utf8')).msg).toContain('Dropped an HTTP request');
  }
  expect(readFileSync(`${logfile}.1`, 'utf8')).toBe(old);
});
