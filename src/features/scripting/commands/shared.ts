import { type Declared, Flag, subcommand } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Scripting } from '../runtime/scripts';
import type { Script } from '../script';
import { NOT_BUSY } from '../script';

/** Both modes free the memory in the same way: they leave it to the garbage collector. */
export function hasValidFlushMode(args: Args): boolean {
  return args.count === 2 || (args.count === 3 && (args.is(2, 'SYNC') || args.is(2, 'ASYNC')));
}

export function killCommand(container: string, kind: Script['kind']): Declared<Scripting> {
  return subcommand({
    syntax: `${container} KILL`,
    summary: `Ends the busy ${container.toLowerCase()}, unless it has written.`,
    flags: Flag.NoScript | Flag.AllowBusy,
    tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
    run({ reply }, _args, { loaded }) {
      if (!loaded) throw NOT_BUSY;
      loaded.runner.kill(kind);
      reply.ok();
    },
  });
}
