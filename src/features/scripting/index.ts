import { lazyModule } from '../../engine/modules/lazy';
import { taking } from '../../engine/shared/debug';
import * as commands from './commands';
import { memoryFields } from './info';
import type { Scripting } from './runtime/scripts';
import { settings } from './settings';
import { snapshot } from './snapshot';

export const scripting = lazyModule({
  load: (): typeof import('./runtime') => require('./runtime'),
  manifest: {
    name: 'scripting',
    settings,
    commands,
    categories: ['scripting'],
    info: {
      Memory: ({ loaded }) => ({
        ...memoryFields(loaded),
        number_of_cached_scripts: loaded?.cache.size ?? 0,
        number_of_functions: loaded?.libraries.functionCount ?? 0,
        number_of_libraries: loaded?.libraries.byName.size ?? 0,
      }),
      Stats: ({ loaded }) => ({ evicted_scripts: loaded?.cache.evictions ?? 0 }),
    },
    snapshot,
    debug: {
      'SET-DISABLE-DENY-SCRIPTS': taking(1, 1, ({ reply }, args, state: Scripting) => {
        state.get().runner.interpreter.calls.allowsAnyCommand = args.integer(2) !== 0;
        reply.ok();
      }),
    },
  },
});
