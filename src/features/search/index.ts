import { lazyModule } from '../../engine/modules/lazy';
import * as aggregateCommands from './aggregate/commands';
import * as commands from './commands';
import * as dictionaryCommands from './dictionaries/commands';
import * as internalCommands from './internal-commands';
import { describeIndexes } from './overview';
import { MODULE_NAME, SUGGESTIONS_TYPE } from './record-types';
import { settings } from './settings';
import { snapshot } from './snapshot';
import * as suggestionCommands from './suggestions/commands';

export const search = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'search',
    listing: { name: MODULE_NAME, version: 80002 },
    objectTypes: [SUGGESTIONS_TYPE.name],
    settings,
    commands: {
      ...commands,
      ...aggregateCommands,
      ...suggestionCommands,
      ...dictionaryCommands,
      ...internalCommands,
    },
    categories: ['search'],
    info: { Search: ({ loaded }) => describeIndexes([...(loaded?.indexes.values() ?? [])]) },
    snapshot,
  },
});
