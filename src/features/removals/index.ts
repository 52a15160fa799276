import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { Removals } from './removals';
import { settings } from './settings';

/** It starts after the data has loaded, since the removals that a log replays did not happen then. */
export const removals = defineModule({
  name: 'removals',
  settings,
  create: (engine: Host, { acl }: Offers) => new Removals(engine, acl),
  commands,
  group: 'server',
  resetStats: (state) => state.clear(),
  start: (state) => state.start(),
});
