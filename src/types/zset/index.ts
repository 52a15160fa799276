import { defineModule } from '../../engine/module';
import { deadlineCommands } from '../../engine/shared/members/commands';
import * as commands from './commands';
import { SORTED_SET_MEMBERS } from './members';
import { settings } from './settings';
import { SORTED_SET } from './type';

export const sortedSets = defineModule({
  name: 'sorted-set',
  types: [SORTED_SET],
  settings,
  commands: { ...commands, ...deadlineCommands(SORTED_SET_MEMBERS) },
  categories: ['sortedset'],
});
