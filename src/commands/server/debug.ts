import { ReplyError } from '../../base/errors';
import { command, DATALESS, Flag, type Handler } from '../../engine/command';
import { isEnabledFor } from '../../engine/protection';
import { subcommandSyntaxError } from '../../engine/registry';
import { DEBUG_ACTIONS as PERSISTENCE_ACTIONS } from '../persistence/debug';

const DISABLED = new ReplyError(
  'ERR DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);

const ACTIONS: Readonly<Record<string, Handler>> = {
  ...PERSISTENCE_ACTIONS,

  SLEEP({ reply }, args) {
    if (args.count !== 3) throw subcommandSyntaxError(args);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, args.double(2) * 1000);
    reply.ok();
  },

  'SET-ACTIVE-EXPIRE'({ engine, reply }, args) {
    if (args.count !== 3) throw subcommandSyntaxError(args);
    engine.keyspace.expiry.isActive = args.integer(2) !== 0;
    reply.ok();
  },

  HELP({ reply }) {
    const lines = ['DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:', ...Object.keys(ACTIONS)];
    reply.array(lines.length);
    for (const line of lines) reply.simple(line);
  },
};

export const debug = command({
  syntax: 'DEBUG subcommand [argument [argument ...]]',
  summary: `For tests, with enable-debug-command: ${Object.keys(ACTIONS).join(', ')}.`,
  flags: Flag.Admin | Flag.NoScript | DATALESS,
  run(client, args) {
    if (!isEnabledFor(client, 'enable-debug-command')) throw DISABLED;
    const action = Object.keys(ACTIONS).find((word) => args.is(1, word));
    if (!action) throw subcommandSyntaxError(args);
    ACTIONS[action](client, args);
  },
});
