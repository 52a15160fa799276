import { StartupError } from '../../base/errors';
import { MAX_PORT } from '../../engine/settings/setting';
import type { ServerConfig } from '../../server';
import type { SettingList } from './messages';

/** What cannot be the same for all nodes, or is not for a cluster. */
const REFUSED = [
  'unixsocket',
  'daemonize',
  'replicaof',
  'preload-file',
  'cluster-single-node',
  'cluster-announce-port',
  'cluster-announce-tls-port',
  'cluster-announce-bus-port',
];
/** Each node has the one after the last node's. */
const PORTS = ['port', 'tls-port', 'cluster-port'] as const;
/** Files that the nodes share, so they are not looked for in each one's folder. */
const SHARED_PATH = /^(logfile|aclfile|tls-.*-(file|dir))$/;

export function checkSettings(config: ServerConfig): void {
  const isGiven = (name: string): boolean => {
    const { format, default: initial } = config.table.of(name);
    return config.format(name) !== format(initial);
  };
  const refused = REFUSED.find(isGiven);
  if (refused) throw new StartupError(`${refused}: not for "mayflydb cluster"; start the nodes one by one`);
}

function isTlsOnly(config: ServerConfig): boolean {
  return config.get('port') === 0 && config.get('tls-port') !== 0;
}

/** Replicas that have no port to go to would keep the start waiting for ever. */
export function checkReplicationPort(config: ServerConfig): void {
  if (!config.assigned.includes('tls-replication')) return;
  if (config.get('tls-replication') && config.get('tls-port') === 0)
    throw new StartupError('tls-replication: replicas need a tls-port to connect to');
  if (!config.get('tls-replication') && isTlsOnly(config))
    throw new StartupError('tls-replication: it must be yes, since the nodes have only TLS ports');
}

/** Those of the node with this index and folder. */
export function settingsFor(config: ServerConfig, index: number, folder: string): SettingList {
  const sharedValue = (name: string): unknown => {
    const value = config.get(name as 'dir');
    return SHARED_PATH.test(name) && value !== '' ? config.locate(value) : value;
  };
  const portOf = (name: (typeof PORTS)[number]): number => {
    const port = config.get(name) && config.get(name) + index;
    if (port > MAX_PORT) throw new StartupError(`${name}: too high to count on from for each node`);
    return port;
  };
  return [
    ['masterauth', config.get('requirepass')],
    ['tls-replication', isTlsOnly(config)],
    ...config.assigned.map((name) => [name, sharedValue(name)] as const),
    ...PORTS.map((name) => [name, portOf(name)] as const),
    ['dir', config.locate(folder)],
    ['pidfile', ''],
    ['cluster-enabled', true],
  ];
}
