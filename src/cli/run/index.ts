import { StartupError } from '../../base/errors';
import { variablesFor } from '../../embed/address';
import { clockFor } from '../../embed/clocks';
import { assembleFrom, start } from '../../embed/embedded-server';
import { configFrom } from '../../embed/options';
import { ignoreHarmlessSignals } from '../../platform/process/signals';
import { ConfigLoader } from '../config/loader';
import { runCommand } from './command';

const USAGE = 'Usage: mayflydb run [redis.conf] [--setting value ...] -- command [argument ...]';
const HELP = `${USAGE}

Serves for as long as the command runs, and exits with its code. The command finds
the server in REDIS_URL, REDIS_HOST and REDIS_PORT, and a Unix socket in REDIS_SOCKET.

Unless the settings say otherwise, the server takes a free port on 127.0.0.1 and keeps
its data in memory only. "mayflydb --help" lists the settings.

Examples:
  mayflydb run -- npm test
  mayflydb run --clock manual -- pytest
  mayflydb run test/redis.conf --port 0 -- go test ./...`;

/**
 * `mayflydb run`: serves for as long as a command runs, and returns its exit code. `argv` is the words after
 * "run". Rejects with a `StartupError` or a `ConfigError` if they are wrong.
 */
export async function runWithServer(argv: string[]): Promise<number> {
  const { settings, command } = parseWords(argv);
  if (settings.includes('--help') || settings.includes('-h')) {
    console.log(HELP);
    return 0;
  }
  if (command.length === 0) throw new StartupError(`No command to run. ${USAGE}`);
  const config = configFrom({});
  let isPortGiven = false;
  config.committed.add((name) => {
    isPortGiven ||= name === 'port';
  });
  new ConfigLoader(config).loadArguments(settings);
  ignoreHarmlessSignals();
  const assembly = assembleFrom(config, clockFor(config));
  // No URL of a Unix socket works with every client.
  assembly.core.network.listeners.wantsFreePort = !isPortGiven;
  const server = await start(assembly);
  const socket = config.get('unixsocket');
  const variables = { ...variablesFor(server), ...(socket && { REDIS_SOCKET: config.locate(socket) }) };
  try {
    return await runCommand(command, { ...process.env, ...variables });
  } finally {
    await server.close();
  }
}

/** With no settings, the command needs no "--" before it. */
function parseWords(argv: string[]): { settings: string[]; command: string[] } {
  if (!/^-|\.conf$/i.test(argv[0] ?? '')) return { settings: [], command: argv };
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return { settings: argv.slice(0, end), command: argv.slice(end + 1) };
}
