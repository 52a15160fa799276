import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context } from './context';
import type { Host } from './host';
import { SECTIONS } from './info-sections';
import { KeySizes } from './key-sizes';
import { settings } from './settings';

export const server = defineModule({
  name: 'server',
  settings,
  create: (engine: Host): Context => ({ engine, keySizes: new KeySizes(engine) }),
  commands,
  info: SECTIONS,
  stop: ({ keySizes }) => keySizes.stop(),
});
