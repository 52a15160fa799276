import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { COMPRESSED_OBJECT_TYPE } from './compression';
import { settings } from './settings';

/** Only compressed bitmaps are loaded on first use. */
export const bitmaps = lazyModule({
  load: (): typeof import('./compressed') => require('./compressed'),
  manifest: {
    name: 'bitmap',
    objectTypes: [COMPRESSED_OBJECT_TYPE],
    settings,
    commands,
    categories: ['bitmap'],
  },
});
