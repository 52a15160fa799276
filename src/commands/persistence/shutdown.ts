import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { command, DATALESS, Flag } from '../../engine/command';
import { Persistence, shutdownOptionsOf } from '../../persistence/persistence';
import { busyError, ScriptRunner } from '../../scripting/runner';

const OPTIONS = ['nosave', 'save', 'now', 'force', 'abort'];
const NOTHING_TO_ABORT = new ReplyError('ERR No shutdown in progress.');
const FAILED = new ReplyError('ERR Errors trying to SHUTDOWN. Check logs.');

export const shutdown = command({
  syntax: 'SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  summary: 'Flushes the log, saves a snapshot if there are save points, and ends the server.',
  flags: Flag.Admin | Flag.NoScript | DATALESS | Flag.NoMulti | Flag.AllowBusy,
  run(client, args) {
    const flags = args.range(1).map((word) => word.toString().toLowerCase());
    const isContradictory =
      (flags.includes('save') && flags.includes('nosave')) ||
      (flags.includes('abort') && new Set(flags).size > 1);
    if (isContradictory || !flags.every((flag) => OPTIONS.includes(flag))) throw SYNTAX_ERROR;
    const { running } = client.engine.service(ScriptRunner);
    if (running && !flags.includes('nosave')) throw busyError(running.script);
    // A shutdown is never left waiting.
    if (flags.includes('abort')) throw NOTHING_TO_ABORT;
    if (!client.engine.service(Persistence).tryShutdown(shutdownOptionsOf(flags))) throw FAILED;
    client.closeAfterReply();
  },
});
