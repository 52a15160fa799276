import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { StartupError } from '../base/errors';
import { embed } from '../embed/embedded-server';
import { configFrom } from '../embed/options';
import { ignoreHarmlessSignals } from '../platform/process/signals';
import { ConfigLoader } from './config/loader';

const USAGE = 'Usage: mayflydb run [--setting value ...] -- command [argument ...]';
/** Not SIGUSR1, which would open the inspector of a command that is Node. */
const FORWARDED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const;
// Exit codes, as shells give them.
const CANNOT_EXECUTE = 126;
const NOT_FOUND = 127;
const KILLED_BY_SIGNAL = 128;

/**
 * `mayflydb run`: serves for as long as a command runs, and returns its exit code. `argv` is the words after
 * "run". Rejects with a `StartupError` or a `ConfigError` if they are wrong.
 */
export async function runWithServer(argv: string[]): Promise<number> {
  const { flags, command } = parseWords(argv);
  const config = configFrom({});
  new ConfigLoader(config).loadFlags(flags);
  ignoreHarmlessSignals();
  const server = await embed(config);
  const address = { REDIS_URL: server.url, REDIS_HOST: server.host, REDIS_PORT: String(server.port) };
  try {
    return await runCommand(command, { ...process.env, ...address });
  } finally {
    await server.close();
  }
}

function parseWords(argv: string[]): { flags: string[]; command: string[] } {
  const separator = argv[0]?.startsWith('-') ? argv.indexOf('--') : undefined;
  const command = separator === undefined ? argv : argv.slice(separator + 1);
  if (separator === -1 || command.length === 0) throw new StartupError(`No command to run. ${USAGE}`);
  return { flags: argv.slice(0, separator ?? 0), command };
}

function runCommand([program, ...words]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  // On Windows, npm and its like are batch files, which only a shell can start.
  const child =
    process.platform === 'win32'
      ? spawn([program, ...words].map(quoteForCmd).join(' '), { env, stdio: 'inherit', shell: true })
      : spawn(program, words, { env, stdio: 'inherit' });
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  return new Promise<number>((resolve) => {
    child.on('exit', (code, signal) =>
      resolve(signal ? KILLED_BY_SIGNAL + constants.signals[signal] : (code ?? 1)),
    );
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      console.error(`mayflydb: cannot run ${program}: ${code === 'ENOENT' ? 'command not found' : message}`);
      resolve(code === 'ENOENT' ? NOT_FOUND : CANNOT_EXECUTE);
    });
  }).finally(() => {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
  });
}

function quoteForCmd(word: string): string {
  return /^[\w./:\\@+-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
}
