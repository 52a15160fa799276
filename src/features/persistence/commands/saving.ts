import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, DATALESS, Flag } from '../../../engine/command';
import { replyingWithFailure, requireFolder } from '../disk';
import type { Persistence } from '../persistence';

const SAVING = Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading;
const IN_PROGRESS = new ReplyError('ERR Background save already in progress');
const REWRITING = new ReplyError(
  "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);

export const save = command({
  syntax: 'SAVE',
  summary: 'Saves a snapshot, while all clients wait.',
  flags: SAVING | Flag.NoMulti,
  run({ reply }, _args, persistence: Persistence) {
    const { dump } = persistence;
    if (dump.task.isRunning) throw IN_PROGRESS;
    replyingWithFailure(() => dump.saveNow());
    reply.ok();
  },
});

export const bgsave = command({
  syntax: 'BGSAVE [SCHEDULE]',
  summary: 'Saves a snapshot of this moment in the background.',
  flags: SAVING,
  run({ reply, transaction }, args, persistence: Persistence) {
    const maySchedule = args.count === 2 && args.is(1, 'SCHEDULE');
    if (args.count > 1 && !maySchedule) throw SYNTAX_ERROR;
    requireFolder(persistence.engine.config);
    const { dump, log } = persistence;
    if (dump.task.isRunning) throw IN_PROGRESS;
    if (log.task.isRunning && !maySchedule && !transaction) throw REWRITING;
    dump.isScheduled = log.task.isRunning || transaction !== undefined;
    if (dump.isScheduled) return reply.simple('Background saving scheduled');
    dump.saveInBackground();
    reply.simple('Background saving started');
  },
});

export const lastsave = command({
  syntax: 'LASTSAVE',
  summary: 'Returns when a snapshot was last saved, or else when the server started.',
  flags: DATALESS | Flag.Fast,
  categories: ['admin', 'dangerous'],
  tips: ['nondeterministic_output'],
  run: ({ reply }, _args, persistence: Persistence) =>
    reply.integer(Math.floor(persistence.dump.savedAt / 1000)),
});
