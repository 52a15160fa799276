import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { Migrations } from './migrations';

export const migration = defineModule({
  name: 'migration',
  create: (engine: Host, offers: Offers) => new Migrations(engine, offers),
  commands,
  group: 'generic',
  info: { Stats: ({ connections }) => ({ migrate_cached_sockets: connections.size }) },
  stop: (migrations) => migrations.stop(),
});
