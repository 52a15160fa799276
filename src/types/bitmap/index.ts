import { defineModule } from '../../engine/module';
import { STRING } from '../string/type';
import * as commands from './commands';

export const bitmaps = defineModule({
  name: 'bitmap',
  types: [STRING],
  commands,
  categories: ['bitmap'],
});
