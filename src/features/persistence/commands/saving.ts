import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, DATALESS, Flag } from '../../../engine/command';
import { replyingWithFailure, requireFolder } from '../disk';
import type { Persistence } from '../persistence';

const SAVING = Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading;
const IN_PROGRESS = new ReplyError('ERR Background save already in progress');
const NOTHING_TO_CANCEL = new ReplyError('ERR Background saving is currently not in progress or scheduled');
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

/** Returns the reply. */
function cancel({ dump }: Persistence): string {
  const { isScheduled, task } = dump;
  if (!task.isRunning && !isScheduled) throw NOTHING_TO_CANCEL;
  dump.isScheduled = false;
  task.cancel();
  return task.isRunning ? 'Background saving cancelled' : 'Scheduled background saving cancelled';
}

export const bgsave = command({
  syntax: 'BGSAVE [SCHEDULE | CANCEL]',
  summary: 'Saves a snapshot of this moment in the background, or calls that off.',
  flags: SAVING,
  run({ reply, transaction }, args, persistence: Persistence) {
    if (args.count === 2 && args.is(1, 'CANCEL')) return reply.simple(cancel(persistence));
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
