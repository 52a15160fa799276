import { defineModule } from '../../engine/module';
import { SORTED_SET } from '../zset/type';
import * as commands from './commands';

export const geo = defineModule({
  name: 'geo',
  types: [SORTED_SET],
  commands,
  categories: ['geo'],
});
