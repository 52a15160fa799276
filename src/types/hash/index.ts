import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { settings } from './settings';
import { HASH } from './type';

export const hashes = defineModule({
  name: 'hash',
  types: [HASH],
  settings,
  commands,
  categories: ['hash'],
});
