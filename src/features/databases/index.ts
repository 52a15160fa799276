import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Offers } from './host';

export const databases = defineModule({
  name: 'databases',
  create: (_engine: unknown, offers: Offers) => offers,
  commands,
  group: 'server',
});
