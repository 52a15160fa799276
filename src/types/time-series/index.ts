import { lazyModule } from '../../engine/modules/lazy';
import * as commands from './commands';
import { LISTING, MODULE_TYPE } from './record';
import { settings } from './settings';

export const timeSeries = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'time-series',
    listing: LISTING,
    objectTypes: [MODULE_TYPE.name],
    settings,
    commands,
    categories: ['timeseries'],
  },
});
