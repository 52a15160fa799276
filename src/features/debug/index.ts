import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { settings } from './settings';
import { DEBUG_COMMANDS } from './subcommands';

export const debug = defineModule({
  name: 'debug',
  settings,
  create: (engine: Host) => engine,
  commands,
  group: 'server',
  debug: DEBUG_COMMANDS,
});
