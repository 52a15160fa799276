import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { settings } from './settings';
import { STREAM } from './type';

export const streams = defineModule({
  name: 'stream',
  types: [STREAM],
  settings,
  commands,
  categories: ['stream'],
});
