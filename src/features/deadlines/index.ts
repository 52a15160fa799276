import { Flag } from '../../engine/command';
import { lazyModule, lazySubcommand } from '../../engine/modules/lazy';

export const deadlines = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'deadlines',
    group: 'server',
    commands: {
      list: lazySubcommand({
        syntax: 'MAYFLY DEADLINES [MATCH pattern] [COUNT count] [WITHIN milliseconds] [CURSOR cursor]',
        summary: 'Lists the keys, fields and members that are due next, earliest first.',
        flags: Flag.ReadOnly,
        categories: ['keyspace'],
        tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
      }),
    },
  },
});
