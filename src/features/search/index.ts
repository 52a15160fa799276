import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import * as internalCommands from './internal-commands';
import { MODULE_NAME } from './record-types';
import { settings } from './settings';
import { snapshot } from './snapshot';

export const search = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'search',
    listing: { name: MODULE_NAME, version: 80002 },
    settings,
    commands: { ...commands, ...internalCommands },
    categories: ['search'],
    snapshot,
  },
});
