import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';

export const geo = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: { name: 'geo', commands, categories: ['geo'] },
});
