import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { settings } from './settings';
import { SORTED_SET } from './type';

export const sortedSets = defineModule({
  name: 'sorted-set',
  types: [SORTED_SET],
  settings,
  commands,
  categories: ['sortedset'],
});
