import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { settings } from './settings';
import { SET } from './type';

export const sets = defineModule({
  name: 'set',
  types: [SET],
  settings,
  commands,
  categories: ['set'],
});
