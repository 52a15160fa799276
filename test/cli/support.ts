import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { freePort, temporaryFolder, until } from '../support/servers';
import { Wire } from '../support/wire';

export const isLinux = process.platform === 'linux';

/** What `ps` shows. */
export const commandLineOf = (pid) =>
  readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();

/** Runs a program in a new folder, until the test ends. */
export function launch([program, ...words], options = {}) {
  const child = spawn(program, words, { cwd: temporaryFolder(), ...options });
  const exited = once(child, 'close');
  onTestFinished(() => {
    child.kill('SIGKILL');
    return exited;
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  /** Waits for the pattern, and gives its first group. */
  const printed = async (pattern) => {
    await until(() => pattern.test(output) || child.exitCode !== null || child.signalCode);
    if (pattern.test(output)) return pattern.exec(output)[1];
    await exited;
    throw new Error(output);
  };
  const connect = async () => {
    const wire = await Wire.connect(Number(await printed(/Listening on [^"]*?127.0.0.1:(\d+)[,"]/)));
    onTestFinished(() => wire.close());
    return wire;
  };
  return { child, exited, printed, connect, output: () => output };
}

/** For what cannot take port 0. Another test may take a port after it was found free. */
export async function onFreePort(start) {
  const port = await freePort();
  return start(port).then(
    (started) => ({ started, port }),
    (failure) => (/already in use/.test(failure.message) ? onFreePort(start) : Promise.reject(failure)),
  );
}
