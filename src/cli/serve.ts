import { StartupError } from '../base/errors';
import { MAYFLY_VERSION, REDIS_VERSION } from '../base/version';
import { Config, settingOf } from '../config/config';
import { ConfigLoader } from '../config/loader';
import { clockFor } from '../embed/clocks';
import { Persistence } from '../persistence/persistence';
import { Server } from '../server';
import { isDaemon, keepPidFile, reportToStarter, startDaemon } from './background';
import { openLog } from './log';
import { fitV8ToOneCore, tuneV8 } from './tuning';

/** Resolves once the server is ready. Rejects with a `StartupError` for what the operator can mend. */
export async function serve(argv: readonly string[]): Promise<void> {
  fitV8ToOneCore();
  tuneV8();
  const config = readConfig(argv);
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

function readConfig(argv: readonly string[]): Config {
  const config = new Config();
  config.update([['dir', process.cwd()]]);
  const loader = new ConfigLoader(config);
  if (process.env.MAYFLY_BASE_CONFIG) loader.loadFile(process.env.MAYFLY_BASE_CONFIG);
  loader.loadArguments(argv);
  return config;
}

async function run(config: Config): Promise<void> {
  const log = openLog(config);
  log.info(
    `Mayfly ${MAYFLY_VERSION} is starting, as Redis ${REDIS_VERSION}, on Node ${process.versions.node}`,
  );
  const ignored = config.assigned.filter((name) => settingOf(name).isInert);
  if (ignored.length > 0) log.info(`These settings have no effect in Mayfly: ${ignored.join(', ')}`);

  const server = new Server({ config, log, clock: clockFor(config) });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      log.info(`Received ${signal}; shutting down`);
      server.engine.service(Persistence).shutdownOnSignal(signal);
    });
  }
  await server.start();
  const { endpoints } = server.listeners;
  if (endpoints.length === 0) throw new StartupError('There is nothing to listen on: set bind or unixsocket');
  log.info(`Listening on ${endpoints.join(', ')}`);
  if (config.get('pidfile')) keepPidFile(config.locate(config.get('pidfile')), log);
}
