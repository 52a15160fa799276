import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { foreignSettings } from './foreign-settings';
import type { Context, Host, Offers } from './host';
import { settings } from './settings';

export const config = defineModule({
  name: 'config',
  settings,
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  foreignSettings,
  group: 'server',
});
