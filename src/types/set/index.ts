import { defineModule } from '../../engine/module';
import { deadlineCommands } from '../../engine/shared/members/commands';
import * as commands from './commands';
import { SET_MEMBERS } from './members';
import { settings } from './settings';
import { SET } from './type';

export const sets = defineModule({
  name: 'set',
  types: [SET],
  settings,
  commands: { ...commands, ...deadlineCommands(SET_MEMBERS) },
  categories: ['set'],
});
