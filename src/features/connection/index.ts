import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context, Host, Offers } from './host';
import { settings } from './settings';
import { zoneOf } from './zone';

export const connection = defineModule({
  name: 'connection',
  settings,
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  categories: ['connection'],
  info: { Server: ({ engine }) => zoneOf(engine) },
});
