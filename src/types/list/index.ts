import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { settings } from './settings';
import { LIST } from './type';

export const lists = defineModule({
  name: 'list',
  types: [LIST],
  settings,
  commands,
  categories: ['list'],
});
