import { once } from '../../base/once';
import { defineModule } from '../../engine/module';
import { ExpiryStream } from './expiry-stream';
import type { Host, Offers } from './host';
import { settings } from './settings';

const shardCode = once((): typeof import('./shard-names') => require('./shard-names'));

export const expiryStream = defineModule({
  name: 'expiry-stream',
  settings,
  create: (engine: Host, { cluster }: Offers) =>
    new ExpiryStream(engine, cluster.isEnabled ? new (shardCode().ShardNames)(engine, cluster) : undefined),
  info: { Stats: (stream) => stream.stats },
  resetStats: (stream) => stream.resetStats(),
});
