import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { MODULE_NAME, MODULE_TYPE } from './record';

export const vectorSets = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'vector-set',
    listing: { name: MODULE_NAME, version: 1, hasUpperCaseNames: true },
    objectTypes: [MODULE_TYPE.name],
    commands,
  },
});
