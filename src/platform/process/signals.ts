import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Log } from '../../base/log';

/** Redis lives through these. Node itself ignores SIGPIPE, and bin/mayflydb.js sees to SIGUSR1. */
const IGNORED = ['SIGHUP', 'SIGUSR2', 'SIGALRM'] as const;
/** On Windows these are a closing console and Ctrl-Break. The first ends the process some seconds later anyway. */
const ENDING_ON_WINDOWS = ['SIGHUP', 'SIGBREAK'] as const;
const STANDARD_STREAMS = [0, 1, 2];

export function ignoreHarmlessSignals(): void {
  for (const signal of IGNORED) process.on(signal, () => {});
  const terminals = STANDARD_STREAMS.filter(isatty);
  // Node 20 aborts if it cannot restore a terminal on its way out, as after a hangup.
  process.once('exit', () => terminals.filter((it) => !isatty(it)).forEach(closeSync));
}

export function shutDownOnSignals(log: Log, shutDown: (signal: 'SIGINT' | 'SIGTERM') => void): void {
  const shutDownOn = (signal: NodeJS.Signals): void => {
    process.on(signal, () => {
      log.info(`Received ${signal}; shutting down`);
      shutDown(signal === 'SIGINT' ? signal : 'SIGTERM');
    });
  };
  shutDownOn('SIGINT');
  shutDownOn('SIGTERM');
  if (process.platform === 'win32') ENDING_ON_WINDOWS.forEach(shutDownOn);
}

/** For a Node that this one starts: from 22.14 on, it can be deaf to SIGUSR1 from its first moment. */
export function flagsAgainstSigusr1(): string[] {
  return ['--disable-sigusr1'].filter((flag) => process.allowedNodeEnvironmentFlags.has(flag));
}
