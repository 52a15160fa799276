import { StartupError } from '../../base/errors';
import { ignoreHarmlessSignals } from '../../platform/process/signals';
import { takeShape } from '../cluster/shape';
import { runCommand } from './command';
import { serveCluster, serveOne } from './services';

const USAGE =
  'Usage: mayflydb run [redis.conf] [--shards N] [--replicas N] [--setting value ...] -- command [argument ...]';
const HELP = `${USAGE}

Serves for as long as the command runs, and exits with its code. The command finds
the server in REDIS_URL, REDIS_HOST and REDIS_PORT, and a Unix socket in REDIS_SOCKET.

Unless the settings say otherwise, the server takes a free port on 127.0.0.1 and keeps
its data in memory only. "mayflydb --help" lists the settings.

With --shards it serves a cluster, whose nodes are in REDIS_CLUSTER_NODES.

Examples:
  mayflydb run -- npm test
  mayflydb run --clock manual -- pytest
  mayflydb run --shards 3 --replicas 1 -- npm test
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
  ignoreHarmlessSignals();
  const { shape, settings: rest } = takeShape(settings);
  const { variables, close } = await (Object.keys(shape).length > 0
    ? serveCluster(shape, rest)
    : serveOne(rest));
  try {
    return await runCommand(command, { ...process.env, ...variables });
  } finally {
    await close();
  }
}

/** With no settings, the command needs no "--" before it. */
function parseWords(argv: string[]): { settings: string[]; command: string[] } {
  if (!/^-|\.conf$/i.test(argv[0] ?? '')) return { settings: [], command: argv };
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return { settings: argv.slice(0, end), command: argv.slice(end + 1) };
}
