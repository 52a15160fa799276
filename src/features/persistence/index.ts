import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { reload, reloadLog } from './commands/reload';
import type { Host, Offers } from './host';
import { Persistence } from './persistence';
import { settings } from './settings';

export const persistence = defineModule({
  name: 'persistence',
  settings,
  create: (engine: Host, offers: Offers) => new Persistence(engine, offers),
  commands,
  group: 'server',
  info: { Persistence: (state) => state.fields, Memory: ({ log }) => ({ mem_aof_buffer: log.pendingBytes }) },
  debug: { RELOAD: reload, LOADAOF: reloadLog },
  start: (state) => state.start(),
  stop: (state) => state.stop(),
  resetStats: (state) => state.resetStats(),
});
