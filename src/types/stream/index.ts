import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { OBJECT_TYPES } from './record';
import { settings } from './settings';

export const streams = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: { name: 'stream', objectTypes: OBJECT_TYPES, settings, commands, categories: ['stream'] },
});
