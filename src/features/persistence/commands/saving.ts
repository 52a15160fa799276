import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { Category, command, DATALESS, Flag } from '../../../engine/command';
import { replyingWithFailure, requireFolder } from '../disk';
import { Persistence } from '../persistence';

const SAVING = Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading;
const IN_PROGRESS = new ReplyError('ERR Background save already in progress');
const REWRITING = new ReplyError(
  "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);

export const save = command({
  syntax: 'SAVE',
  summary: 'Saves a snapshot, while all clients wait.',
  flags: SAVING | Flag.NoMulti,
  run({ engine, reply }) {
    const { dump } = engine.service(Persistence);
    if (dump.task.isRunning) throw IN_PROGRESS;
    replyingWithFailure(() => dump.saveNow());
    reply.ok();
  },
});

export const bgsave = command({
  syntax: 'BGSAVE [SCHEDULE]',
  summary: 'Saves a snapshot of this moment in the background.',
  flags: SAVING,
  run({ engine, reply, transaction }, args) {
    const maySchedule = args.count === 2 && args.is(1, 'SCHEDULE');
    if (args.count > 1 && !maySchedule) throw SYNTAX_ERROR;
    requireFolder(engine.config);
    const { dump, log } = engine.service(Persistence);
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
  categories: Category.Admin | Category.Dangerous,
  tips: ['nondeterministic_output'],
  run: ({ engine, reply }) => reply.integer(Math.floor(engine.service(Persistence).dump.savedAt / 1000)),
});
