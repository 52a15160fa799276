import { ReplyError } from '../../base/errors';
import { command } from '../../engine/command';
import { subcommandSyntaxError } from '../../engine/commands/registry';
import { ADMIN, isEnabledFor } from '../../engine/shared/administration';
import type { Host } from './host';

const DISABLED = new ReplyError(
  'ERR DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);

export const debug = command({
  syntax: 'DEBUG subcommand [argument [argument ...]]',
  summary: 'For tests, with enable-debug-command. DEBUG HELP lists the subcommands.',
  flags: ADMIN,
  run(client, args, { config, modules }: Host) {
    if (!isEnabledFor(client, config.get('enable-debug-command'))) throw DISABLED;
    const [, run] = [...modules.debugCommands].find(([word]) => args.is(1, word)) ?? [];
    if (!run) throw subcommandSyntaxError(args);
    run(client, args);
  },
});
