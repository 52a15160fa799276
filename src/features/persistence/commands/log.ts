import { ReplyError } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { requireFolder } from '../disk';
import type { Persistence } from '../persistence';

const IN_PROGRESS = new ReplyError('ERR Background append only file rewriting already in progress');
export const bgrewriteaof = command({
  syntax: 'BGREWRITEAOF',
  summary: 'Replaces the append-only log with a snapshot and the writes since, in the background.',
  flags: Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading,
  run({ reply, transaction }, _args, persistence: Persistence) {
    requireFolder(persistence.engine.config);
    const { dump, log } = persistence;
    if (log.task.isRunning) throw IN_PROGRESS;
    log.isScheduled = dump.task.isRunning || transaction !== undefined;
    if (log.isScheduled) return reply.simple('Background append only file rewriting scheduled');
    log.rewrite();
    reply.simple('Background append only file rewriting started');
  },
});
