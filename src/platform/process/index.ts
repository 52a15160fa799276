import { defineModule } from '../../engine/module';
import { settings } from './settings';

/** The command line acts on these. An embedded server only keeps them. */
export const hostProcess = defineModule({
  name: 'process',
  settings,
});
