import { once } from '../../base/once';
import type { ClusterOptions, MayflyCluster } from './api';

export const layout = once((): typeof import('./layout') => require('./layout'));
const code = once((): typeof import('./embedded-cluster') => require('./embedded-cluster'));

/**
 * Starts a Redis Cluster in this process. Each node is a server on a free loopback port, with its data in memory.
 *
 * @example
 * const cluster = await startCluster({ shards: 3, replicas: 1, clock: 'manual' });
 * const redis = new Cluster(cluster.seeds);
 * await redis.set('code', '482913', 'EX', 300);
 * await cluster.kill(cluster.ownerOf('code')); // Its replica has taken over.
 * await cluster.clock.advance(300_000); // The key is gone.
 * await cluster.close();
 */
export async function startCluster(options: ClusterOptions = {}): Promise<MayflyCluster> {
  return code().EmbeddedCluster.start(options);
}
