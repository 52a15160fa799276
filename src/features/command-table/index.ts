import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context, Host, Offers } from './host';

export const commandTable = defineModule({
  name: 'command-table',
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  group: 'server',
});
