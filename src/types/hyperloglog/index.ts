import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { settings } from './settings';

export const hyperLogLogs = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: { name: 'hyperloglog', objectTypes: [], settings, commands, categories: ['hyperloglog'] },
});
