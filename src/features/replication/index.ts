import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { describeBuffers, describeReplication } from './info';
import { Replication } from './replication';
import { settings } from './settings';

export const replication = defineModule({
  name: 'replication',
  settings,
  create: (engine: Host, offers: Offers) => new Replication(engine, offers),
  commands,
  group: 'server',
  info: {
    Memory: describeBuffers,
    Stats: ({ replicas }) => ({ ...replicas.counts }),
    Replication: describeReplication,
  },
  snapshot: { save: (state) => ({ aux: state.describePosition() }) },
  start: (state) => state.start(),
  stop: (state) => state.stop(),
  resetStats: (state) => state.resetStats(),
});
