import { defineModule } from '../../engine/module';
import { deadlineCommands } from '../../engine/shared/members/commands';
import * as commands from './commands';
import { HASH_FIELDS } from './fields';
import { Fieldsets, type Host } from './fieldsets';
import { settings } from './settings';
import { HASH } from './type';

export const hashes = defineModule({
  name: 'hash',
  types: [HASH],
  settings,
  commands: { ...commands, ...deadlineCommands(HASH_FIELDS) },
  categories: ['hash'],
  create: (engine: Host) => new Fieldsets(engine),
});
