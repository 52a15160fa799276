import { StartupError } from '../base/errors';
import type { Log } from '../base/log';
import { MAYFLY_VERSION, REDIS_VERSION } from '../base/version';
import { clockFor } from '../embed/clocks';
import { limitFromProc, limitFromReport, reserveOpenFiles } from '../platform/process/open-files';
import { shutDownOnSignals } from '../platform/process/signals';
import { createConfig, Server, type ServerConfig } from '../server';
import { isDaemon, keepPidFile, reportToStarter, startDaemon } from './background';
import { ConfigLoader } from './config/loader';
import { guideHealthCheck } from './image/health-check';
import { ImageSettings } from './image/settings';
import { openLog } from './log';
import { showServer } from './title';

/** Set only in the container image. Elsewhere, REDIS_PASSWORD and its like are meant for clients. */
const { MAYFLY_IMAGE_ROOT } = process.env;

/** Resolves once the server is ready. Rejects with a `StartupError` for what the operator can mend. */
export async function serve(argv: readonly string[]): Promise<void> {
  const config = readConfig(argv);
  showServer(config, argv);
  if (!config.get('daemonize')) return run(config);
  if (isDaemon()) {
    return run(config).then(
      () => reportToStarter(),
      (error: Error) => reportToStarter(error.message),
    );
  }
  if (argv[0] === '-') throw new StartupError('daemonize needs its settings in a file or in flags');
  const failure = await startDaemon();
  if (failure) throw new StartupError(failure);
}

export function readConfig(argv: readonly string[]): ServerConfig {
  const config = createConfig();
  config.update([['dir', process.cwd()]]);
  const loader = new ConfigLoader(config);
  if (process.env.MAYFLY_BASE_CONFIG) loader.loadFile(process.env.MAYFLY_BASE_CONFIG);
  config.markInherited();
  if (MAYFLY_IMAGE_ROOT) new ImageSettings(MAYFLY_IMAGE_ROOT, config, loader).load(argv);
  else loader.loadArguments(argv);
  return config;
}

/** A server that has the process to itself. */
export function createServer(config: ServerConfig, log: Log): Server {
  reserveOpenFiles({ config, log }, () => limitFromProc() ?? limitFromReport());
  const server = new Server({ config, log, clock: clockFor(config) });
  shutDownOnSignals(log, (signal) => server.shutdown.signal(signal));
  return server;
}

async function run(config: ServerConfig): Promise<void> {
  const log = openLog(config);
  log.info(
    `Mayfly ${MAYFLY_VERSION} is starting, as Redis ${REDIS_VERSION}, on Node ${process.versions.node}`,
  );
  const ignored = config.assigned.filter((name) => config.table.of(name).isInert);
  if (ignored.length > 0) log.info(`These settings have no effect in Mayfly: ${ignored.join(', ')}`);
  const server = createServer(config, log);
  await server.start();
  const { endpoints } = server.network.listeners;
  if (endpoints.length === 0) throw new StartupError('There is nothing to listen on: set bind or unixsocket');
  log.info(`Listening on ${endpoints.join(', ')}`);
  guideHealthCheck(config, log);
  keepPidFile(config, log);
}
