import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { OBJECT_TYPE } from './record';
import { keepSparseBoundsApart, settings } from './settings';

export const arrays = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'array',
    objectTypes: [OBJECT_TYPE],
    settings,
    configure: keepSparseBoundsApart,
    commands,
    categories: ['array'],
  },
});
