import { MAYFLY_VERSION } from '../../base/version';
import { ignoreHarmlessSignals } from '../../platform/process/signals';
import { READY_LINE } from '../../server';
import { keepPidFile } from '../background';
import { guideHealthCheck, holdHealthCheck } from '../image/health-check';
import { openLog } from '../log';
import { readConfig } from '../serve';
import { isChild } from './child';
import { openFolders } from './folders';
import { Launcher } from './launcher';
import { runNode } from './node';
import { checkReplicationPort, checkSettings } from './node-settings';
import { takeShape } from './shape';

const HELP = `Usage: mayflydb cluster [redis.conf] [--shards N] [--replicas N] [--setting value ...]

Runs a Redis Cluster on this machine, with a process for each node: 3 shards unless you say
otherwise, each with that many replicas. The nodes take the ports from --port on, and keep their
data in folders under --dir, from which the same command starts them again. Ctrl-C stops all.
"mayflydb --help" lists the settings, which hold for each node.

Examples:
  mayflydb cluster --shards 4
  mayflydb cluster --shards 3 --replicas 1 --port 7000 --dir data --appendonly yes`;

/** `mayflydb cluster`, given the arguments after those words. Returns the exit status. */
export async function runCluster(argv: string[]): Promise<number> {
  if (argv.includes('--help') || argv.includes('-h')) {
    console.log(HELP);
    return 0;
  }
  ignoreHarmlessSignals();
  if (isChild()) return runNode();
  const { shape: wanted, settings } = takeShape(argv);
  const config = readConfig(settings);
  checkSettings(config);
  const log = openLog(config);
  const shape = openFolders(config, wanted);
  if (shape.replicas > 0) checkReplicationPort(config);
  log.info(
    `Mayfly ${MAYFLY_VERSION} is starting a cluster of --shards ${shape.shards} --replicas ${shape.replicas} in ${config.get('dir')}`,
  );
  holdHealthCheck(log);
  const launcher = new Launcher(config, log, shape);
  const [first] = (await launcher.start()) ?? [];
  if (first) {
    config.set('port', first.port);
    guideHealthCheck(config, log);
    keepPidFile(config, log);
    log.info(READY_LINE);
  }
  return launcher.watch();
}
