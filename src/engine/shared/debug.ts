import type { Handler } from '../command';
import { subcommandSyntaxError } from '../commands/registry';

/** A subcommand of DEBUG that takes from `least` to `most` arguments. */
export function taking<State = unknown>(least: number, most: number, run: Handler<State>): Handler<State> {
  return (client, args, state) => {
    if (args.count - 2 < least || args.count - 2 > most) throw subcommandSyntaxError(args);
    run(client, args, state);
  };
}
