import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { settings } from './settings';

export const search = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'search',
    listing: { name: 'search', version: 80002 },
    settings,
    commands: { ...commands },
    categories: ['search'],
  },
});
