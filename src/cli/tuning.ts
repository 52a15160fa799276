// Only for a process that is Mayfly's own: an embedded server leaves its host's V8 alone.

import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { flagsAgainstSigusr1 } from '../platform/process/signals';

const POOL_FLAG = '--v8-pool-size';
/** A config file such as `<(make-config)` is an open descriptor, which a restart would close. */
const DESCRIPTOR_PATH = /^\/(dev|proc\/self)\/fd\//;

/** From Node 22.15 on, and not on Windows. */
type Execve = (file: string, words: readonly string[], env: NodeJS.ProcessEnv) => never;

/** A command is many small functions, more than V8 inlines into one by default. This saves a quarter of its time. */
export function tuneV8(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=40000');
  // Counts of calls stop once a function is compiled: after a bulk load, finding a key would pass for rare.
  setFlagsFromString('--min-inlining-frequency=0.02');
  // Node 24's middle tier can take a valid DataView access for one out of bounds, and V8 then keeps it slow for good.
  setFlagsFromString('--no-maglev');
}

/**
 * On one core, V8's four compiler threads each take a turn before the server's comes again, and clients wait some
 * 20 ms. Their number is fixed when Node starts, so the process starts again in place, with one.
 */
export function fitV8ToOneCore(): void {
  const { execPath, execArgv, argv, env } = process;
  const isChosen = [...execArgv, env.NODE_OPTIONS ?? ''].some((flags) => flags.includes(POOL_FLAG));
  const needsDescriptors = process.connected || argv.some((word) => DESCRIPTOR_PATH.test(word));
  if (availableParallelism() > 1 || isChosen || needsDescriptors || process.platform !== 'linux') return;
  const { execve } = process as { execve?: Execve };
  const flags = [`${POOL_FLAG}=1`, ...flagsAgainstSigusr1(), ...execArgv];
  execve?.(execPath, [execPath, ...flags, ...argv.slice(1)], env);
}
