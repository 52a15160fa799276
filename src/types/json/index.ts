import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { MODULE_NAME, MODULE_TYPE } from './record';

export const json = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'json',
    listing: { name: MODULE_NAME, version: 80008 },
    objectTypes: [MODULE_TYPE.name],
    commands,
    categories: ['json'],
  },
});
