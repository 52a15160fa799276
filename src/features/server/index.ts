import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { SECTIONS } from './info-sections';

export const server = defineModule({
  name: 'server',
  create: (engine: Host) => engine,
  commands,
  info: SECTIONS,
});
