import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { GroupWitness } from './group-witness';

/** A terminal sends these to every process of the job, so the command may have them already. */
const KEYBOARD_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
/** Not SIGUSR1, which would open the inspector of a command that is Node. */
const FORWARDED_SIGNALS: readonly NodeJS.Signals[] = [...KEYBOARD_SIGNALS, 'SIGTERM', 'SIGHUP', 'SIGUSR2'];
// Exit codes, as shells give them.
const CANNOT_EXECUTE = 126;
const NOT_FOUND = 127;
const KILLED_BY_SIGNAL = 128;
const IS_WINDOWS = process.platform === 'win32';

/** Runs a command that gets each signal once, and returns its exit code. */
export async function runCommand([program, ...words]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  // On Windows these signals come only from the console, which tells all of its processes.
  const witness = IS_WINDOWS ? undefined : new GroupWitness();
  const forward = async (signal: NodeJS.Signals): Promise<void> => {
    const hasIt = KEYBOARD_SIGNALS.includes(signal) && (!witness || (await witness.wasSignalled()));
    if (!hasIt) child.kill(signal);
  };
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  // On Windows, npm and its like are batch files, which only a shell can start.
  const child = IS_WINDOWS
    ? spawn([program, ...words].map(quoteForCmd).join(' '), { env, stdio: 'inherit', shell: true })
    : spawn(program, words, { env, stdio: 'inherit' });
  const code = await exitCodeOf(child, program);
  for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
  witness?.dismiss();
  return code;
}

function exitCodeOf(child: ChildProcess, program: string): Promise<number> {
  return new Promise((resolve) => {
    child.on('exit', (code, signal) =>
      resolve(signal ? KILLED_BY_SIGNAL + constants.signals[signal] : (code ?? 1)),
    );
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      console.error(`mayflydb: cannot run ${program}: ${code === 'ENOENT' ? 'command not found' : message}`);
      resolve(code === 'ENOENT' ? NOT_FOUND : CANNOT_EXECUTE);
    });
  });
}

function quoteForCmd(word: string): string {
  return /^[\w./:\\@+-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
}
