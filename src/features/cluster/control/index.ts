import { defineModule } from '../../../engine/module';
import { code, commands, debug } from './commands';
import type { Host, Offers } from './host';

/** The bus, and the commands that run a cluster. It comes after replication, which it steers. */
export const clusterControl = defineModule({
  name: 'cluster-control',
  group: 'cluster',
  create(engine: Host, offers: Offers) {
    const { member } = offers.cluster;
    return member && new (code().Control)(engine, offers, member);
  },
  commands,
  debug,
  info: {
    Clients: (control) => control && { cluster_connections: control.bus.links.all.length },
    Memory: (control) => control && { mem_cluster_links: control.bus.links.heldBytes },
  },
  start: (control) => control?.start(),
  stop: (control) => control?.bus.close(),
  resetStats: (control) => control?.bus.links.resetStats(),
});
