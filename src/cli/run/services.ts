// What `mayflydb run` can serve. Both run in its own process.

import { StartupError } from '../../base/errors';
import { variablesFor } from '../../embed/address';
import { clockFor } from '../../embed/clocks';
import { startCluster } from '../../embed/cluster';
import { assembleFrom, start } from '../../embed/embedded-server';
import { configFrom } from '../../embed/options';
import { formatAddress } from '../../platform/network/peer';
import type { ServerConfig } from '../../server';
import type { Shape } from '../cluster/shape';
import { ConfigLoader } from '../config/loader';

export interface Service {
  /** What tells the command where it is. */
  readonly variables: Record<string, string>;
  close(): Promise<void>;
}

/** With the names of the settings that the arguments gave. */
function load(argv: readonly string[]): { config: ServerConfig; given: Set<string> } {
  const config = configFrom({});
  const given = new Set<string>();
  config.committed.add((name) => given.add(name));
  new ConfigLoader(config).loadArguments(argv);
  return { config, given: new Set(given) };
}

export async function serveOne(argv: readonly string[]): Promise<Service> {
  const { config, given } = load(argv);
  const assembly = assembleFrom(config, clockFor(config));
  // No URL of a Unix socket works with every client.
  assembly.core.network.listeners.wantsFreePort = !given.has('port');
  const server = await start(assembly);
  const socket = config.get('unixsocket');
  const variables = { ...variablesFor(server), ...(socket && { REDIS_SOCKET: config.locate(socket) }) };
  return { variables, close: () => server.close() };
}

export async function serveCluster(shape: Partial<Shape>, argv: readonly string[]): Promise<Service> {
  const { config, given } = load(argv);
  const textOf = (name: string): string | string[] =>
    config.table.of(name).isDirective ? config.format(name).split('\n') : config.format(name);
  const options = Object.fromEntries([...given].map((name) => [name, textOf(name)]));
  const cluster = await startCluster({ ...options, ...shape }).catch((error: unknown) => {
    throw error instanceof TypeError || error instanceof RangeError ? new StartupError(error.message) : error;
  });
  const nodes = cluster.seeds.map(({ host, port }) => formatAddress(host, port));
  const variables = { ...variablesFor(cluster.seeds[0]), REDIS_CLUSTER_NODES: nodes.join() };
  return { variables, close: () => cluster.close() };
}
