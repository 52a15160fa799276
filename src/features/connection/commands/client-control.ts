import { ReplyError } from '../../../base/errors';
import { subcommand } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { ADMIN } from '../../../engine/shared/administration';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import type { Context } from '../host';

const BAD_REASON = new ReplyError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
const UNBLOCKED = new ReplyError('UNBLOCKED client unblocked via CLIENT UNBLOCK');
const BAD_SCOPE = new ReplyError('ERR CLIENT PAUSE mode must be WRITE or ALL');

export const clientUnblock = subcommand({
  syntax: 'CLIENT UNBLOCK client-id [TIMEOUT | ERROR]',
  summary: "Ends another connection's blocking command.",
  flags: ADMIN,
  run({ reply }, args, { engine }: Context) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const fails = args.is(3, 'ERROR');
    if (args.count === 4 && !fails && !args.is(3, 'TIMEOUT')) throw BAD_REASON;
    const target = engine.clients.get(args.integer(2));
    // A wait with no reply for a timeout is for work that cannot be called off.
    if (!target?.wait?.request && !target?.wait?.options.onTimeout) return reply.integer(0);
    const fail = (): void => {
      if (target.lastCommand) engine.stats.failedCalls[target.lastCommand.id]++;
      engine.dispatcher.replyWithError(target, UNBLOCKED);
    };
    engine.blocking.answer(target.wait, fails ? fail : undefined);
    reply.integer(1);
  },
});

export const clientPause = subcommand({
  syntax: 'CLIENT PAUSE timeout [WRITE | ALL]',
  summary: "Makes all clients' commands, or their writes, wait for some milliseconds.",
  flags: ADMIN,
  run({ reply }, args, { engine }: Context) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const scope = args.is(3, 'WRITE') ? 'write' : 'all';
    if (args.count === 4 && scope === 'all' && !args.is(3, 'ALL')) throw BAD_SCOPE;
    const until = readTimeoutMs(args, 2, engine.keyspace.now);
    // Here a timeout of 0 is no time at all.
    if (until !== Infinity) engine.pause.begin('client', scope, until);
    reply.ok();
  },
});

export const clientUnpause = subcommand({
  syntax: 'CLIENT UNPAUSE',
  summary: 'Ends CLIENT PAUSE early.',
  flags: ADMIN,
  run({ reply }, _args, { engine }: Context) {
    engine.pause.end('client');
    reply.ok();
  },
});
