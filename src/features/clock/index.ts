import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { Quiet } from './quiet';
import { settings } from './settings';
import { TimeTravel } from './time-travel';

export const clock = defineModule({
  name: 'clock',
  settings,
  create: (engine: Host, offers: Offers) => new TimeTravel(engine, new Quiet(engine, offers)),
  commands,
  group: 'server',
  stop: (travel) => travel.stop(),
});
