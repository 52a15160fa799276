import { defineModule } from '../../engine/module';
import { STRING } from '../string/type';
import * as commands from './commands';
import { settings } from './settings';

export const hyperLogLogs = defineModule({
  name: 'hyperloglog',
  types: [STRING],
  settings,
  commands,
  categories: ['hyperloglog'],
});
