import { defineModule } from '../../engine/module';
import { ClusterMode } from './cluster-mode';
import type { Host } from './host';
import { settings } from './settings';

export const cluster = defineModule({
  name: 'cluster',
  settings,
  configure(config) {
    if (config.get('cluster-enabled')) config.set('databases', 1);
  },
  create: (engine: Host) => new ClusterMode(engine),
  info: {
    Server: ({ isEnabled }) => ({ redis_mode: isEnabled ? 'cluster' : 'standalone' }),
    Cluster: ({ isEnabled }) => ({ cluster_enabled: Number(isEnabled) }),
  },
});
