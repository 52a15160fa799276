import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { command, DATALESS, Flag } from '../../engine/command';
import { SHUTDOWN_FAILED, type Shutdown, shutdownOptionsOf } from './shutdown';

const OPTIONS = ['nosave', 'save', 'now', 'force', 'abort'];
const NOTHING_TO_ABORT = new ReplyError('ERR No shutdown in progress.');

export const shutdown = command({
  syntax: 'SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  summary:
    'Waits for replicas, flushes the log, saves a snapshot if there are save points, and ends the server.',
  flags: Flag.Admin | Flag.NoScript | DATALESS | Flag.NoMulti | Flag.AllowBusy,
  run(client, args, ending: Shutdown) {
    const flags = args.range(1).map((word) => word.toString().toLowerCase());
    const isContradictory =
      (flags.includes('save') && flags.includes('nosave')) ||
      (flags.includes('abort') && new Set(flags).size > 1);
    if (isContradictory || !flags.every((flag) => OPTIONS.includes(flag))) throw SYNTAX_ERROR;

    if (flags.includes('abort')) {
      if (!ending.abort()) throw NOTHING_TO_ABORT;
      return client.reply.ok();
    }
    if (!flags.includes('nosave')) ending.offers.scripting.loaded?.assertIdle();
    const outcome = ending.request(shutdownOptionsOf(flags), client);
    if (outcome === 'failed') throw SHUTDOWN_FAILED;
    if (outcome === 'ended') client.closeAfterReply();
  },
});
