// Only for a process that is Mayfly's own: an embedded server leaves its host's V8 alone.

import { availableParallelism } from 'node:os';
import { flagsAgainstSigusr1 } from '../platform/process/signals';

const POOL_FLAG = '--v8-pool-size';
/** A config file such as `<(make-config)` is an open descriptor, which a restart would close. */
const DESCRIPTOR_PATH = /^\/(dev|proc\/self)\/fd\//;

/** From Node 22.15 on, and not on Windows. */
type Execve = (file: string, words: readonly string[], env: NodeJS.ProcessEnv) => never;

/** For each of so many servers, if that leaves no core to spare and the user has not chosen. */
export function flagsForSharingCores(servers: number): string[] {
  const isChosen = [...process.execArgv, process.env.NODE_OPTIONS ?? ''].some((it) => it.includes(POOL_FLAG));
  return availableParallelism() > servers || isChosen ? [] : [`${POOL_FLAG}=1`];
}

/**
 * On one core, V8's four compiler threads each take a turn before the server's comes again, and clients wait some
 * 20 ms. Their number is fixed when Node starts, so the process starts again in place, with one.
 */
export function fitV8ToOneCore(): void {
  const { execPath, execArgv, argv, env } = process;
  const poolFlags = flagsForSharingCores(1);
  const needsDescriptors = process.connected || argv.some((word) => DESCRIPTOR_PATH.test(word));
  if (poolFlags.length === 0 || needsDescriptors || process.platform !== 'linux') return;
  const { execve } = process as { execve?: Execve };
  const flags = [...poolFlags, ...flagsAgainstSigusr1(), ...execArgv];
  execve?.(execPath, [execPath, ...flags, ...argv.slice(1)], env);
}
