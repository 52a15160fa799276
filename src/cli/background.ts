// `daemonize` and `pidfile`. Node cannot fork, so the command runs itself again, detached.

import { rmSync, writeFileSync } from 'node:fs';
import type { Log } from '../base/log';
import { describeSystemError } from '../engine/settings/lines';
import { flagsAgainstSigusr1 } from '../platform/process/signals';
import type { ServerConfig } from '../server';

const MARKER = 'MAYFLY_IS_DAEMON';

export function isDaemon(): boolean {
  return process.env[MARKER] !== undefined && process.connected === true;
}

/** Resolves once the daemon is ready, or with the reason why it did not start. */
export function startDaemon(): Promise<string | undefined> {
  const { fork } = process.getBuiltinModule('node:child_process');
  const daemon = fork(process.argv[1], process.argv.slice(2), {
    execArgv: [...flagsAgainstSigusr1(), ...process.execArgv],
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, [MARKER]: '1' },
  });
  return new Promise((resolve) => {
    daemon.once('close', () => resolve('The server ended before it was ready'));
    daemon.once('message', ({ failure }: { failure?: string }) => {
      daemon.disconnect();
      daemon.unref();
      resolve(failure);
    });
  });
}

/** The starter may have been ended meanwhile, which without a callback would be an uncaught error. */
export function reportToStarter(failure?: string): void {
  process.send?.({ failure }, () => {});
}

/** As in Redis, a file that cannot be written is no reason to stop. */
export function keepPidFile(config: ServerConfig, log: Log): void {
  if (!config.get('pidfile')) return;
  const path = config.locate(config.get('pidfile'));
  try {
    writeFileSync(path, `${process.pid}\n`);
    process.once('exit', () => rmSync(path, { force: true }));
  } catch (error) {
    log.warn(`Cannot write the pid file ${path}: ${describeSystemError(error)}`);
  }
}
