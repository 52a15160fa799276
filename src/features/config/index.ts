import { once } from '../../base/once';
import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context, Host, Offers } from './host';
import { settings } from './settings';

const foreignCode = once((): typeof import('./foreign-settings') => require('./foreign-settings'));

export const config = defineModule({
  name: 'config',
  settings,
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  foreignSettings: () => foreignCode().foreignSettings(),
  group: 'server',
});
