import { defineModule } from '../../engine/module';
import { AccessControl } from './access-control';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { settings } from './settings';

export const acl = defineModule({
  name: 'acl',
  settings,
  create: (engine: Host, offers: Offers) => new AccessControl(engine, offers),
  commands,
  group: 'server',
  info: { Stats: ({ denials }) => denials.info },
  start: (access) => access.start(),
  resetStats: ({ denials }) => denials.resetCounts(),
});
