import { Flag } from '../../engine/command';
import { type Deferred, lazyModule, lazySubcommand } from '../../engine/modules/lazy';
import { VARYING } from '../../engine/shared/administration';
import type { HotKeys } from './runtime';

const ONE_NODE = 'request_policy:special';

function declare(syntax: string, summary: string, tips = [ONE_NODE], arity?: number): Deferred<HotKeys> {
  return lazySubcommand({
    syntax: `HOTKEYS ${syntax}`,
    summary,
    flags: Flag.Admin | Flag.NoScript,
    tips,
    arity,
  });
}

export const hotKeys = lazyModule({
  load: (): typeof import('./runtime') => require('./runtime'),
  manifest: {
    name: 'hotkeys',
    group: 'server',
    commands: {
      start: declare(
        'START METRICS count [CPU] [NET] [COUNT k] [DURATION seconds] [SAMPLE ratio] [SLOTS count slot [slot ...]]',
        'Starts to find the keys that take the most time or traffic.',
        [ONE_NODE],
        -2,
      ),
      get: declare('GET', 'Returns the hottest keys so far.', [VARYING, ONE_NODE, 'response_policy:special']),
      stop: declare('STOP', 'Ends the search, and keeps what it found.'),
      reset: declare('RESET', 'Forgets what a search that has ended found.'),
    },
    info: { Hotkeys: ({ loaded }) => loaded?.session?.info },
  },
});
