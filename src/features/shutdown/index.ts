import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { settings } from './settings';
import { Shutdown } from './shutdown';

export const shutdown = defineModule({
  name: 'shutdown',
  settings,
  create: (engine: Host, offers: Offers) => new Shutdown(engine, offers),
  commands,
  group: 'server',
  info: { Server: (state) => state.fields },
  stop: (state) => state.stop(),
});
