import type { ServerOptions } from '../options';
import type { ClusterOptions, OwnSetting } from './api';

/** Each node has a link to each other, so the work grows with the square of this. */
const MAX_NODES = 200;

const OWN_SETTINGS: readonly OwnSetting[] = [
  'listen',
  'port',
  'tls-port',
  'unixsocket',
  'dir',
  'cluster-enabled',
  'cluster-single-node',
  'cluster-port',
  'cluster-announce-port',
  'cluster-announce-bus-port',
  'tls-cluster',
];

export interface Plan {
  readonly shards: number;
  readonly replicas: number;
  /** For each node. */
  readonly options: ServerOptions;
}

function checkCount(name: string, count: number, least: number): void {
  if (!Number.isInteger(count) || count < least)
    throw new RangeError(`${name}: expected a whole number of at least ${least}, not ${String(count)}`);
}

export function planFrom({ shards = 3, replicas = 0, ...given }: ClusterOptions): Plan {
  checkCount('shards', shards, 1);
  checkCount('replicas', replicas, 0);
  if (shards * (1 + replicas) > MAX_NODES)
    throw new RangeError(`A cluster can have ${MAX_NODES} nodes at most`);
  const own = OWN_SETTINGS.find((name) => (given as ServerOptions)[name] !== undefined);
  if (own)
    throw new TypeError(`startCluster takes no '${own}': its nodes get free ports, and keep all in memory`);
  const cluster = { 'cluster-enabled': true, 'cluster-single-node': false };
  return { shards, replicas, options: { masterauth: given.requirepass, ...given, ...cluster } };
}
