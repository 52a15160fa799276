import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context, Host, Offers } from './host';
import { settings } from './settings';

export const keys = defineModule({
  name: 'keys',
  settings,
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  group: 'generic',
  categories: ['keyspace'],
});
