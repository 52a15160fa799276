import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { MODULE_NAME, RECORDS } from './records';
import { keepTwoBuckets, settings } from './settings';

export const probabilistic = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'probabilistic',
    listing: { name: MODULE_NAME, version: 80602 },
    objectTypes: Object.values(RECORDS).map(({ name }) => name),
    settings,
    configure: keepTwoBuckets,
    commands,
  },
});
