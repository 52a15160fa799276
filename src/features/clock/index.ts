import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { settings } from './settings';
import { TimeTravel } from './time-travel';

export const clock = defineModule({
  name: 'clock',
  settings,
  create: (engine: Host) => new TimeTravel(engine),
  commands,
  group: 'server',
  stop: (travel) => travel.stop(),
});
