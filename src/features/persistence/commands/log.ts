import { ReplyError } from '../../../base/errors';
import { Category, command, Flag } from '../../../engine/command';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import { DurabilityWaits } from '../../replication/durability-waits';
import { requireFolder } from '../disk';
import { Persistence } from '../persistence';

const IN_PROGRESS = new ReplyError('ERR Background append only file rewriting already in progress');
const ON_REPLICA = new ReplyError(
  'ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.',
);

export const bgrewriteaof = command({
  syntax: 'BGREWRITEAOF',
  summary: 'Replaces the append-only log with a snapshot and the writes since, in the background.',
  flags: Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading,
  run({ engine, reply, transaction }) {
    requireFolder(engine.config);
    const { dump, log } = engine.service(Persistence);
    if (log.task.isRunning) throw IN_PROGRESS;
    log.isScheduled = dump.task.isRunning || transaction !== undefined;
    if (log.isScheduled) return reply.simple('Background append only file rewriting scheduled');
    log.rewrite();
    reply.simple('Background append only file rewriting started');
  },
});

export const waitaof = command({
  syntax: 'WAITAOF numlocal numreplicas timeout',
  summary: 'Waits until the writes so far are synced to the log, here and on replicas.',
  flags: Flag.Blocking,
  categories: Category.Connection,
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(client, args) {
    const wantsLocal = args.integerBetween(1, 0, 1) === 1;
    const wantedReplicas = args.nonNegative(2);
    const until = readTimeoutMs(args, 3, client.db.keyspace.now);
    const waits = client.engine.service(DurabilityWaits);
    if (waits.replicas.isReplica) throw ON_REPLICA;
    waits.wait(client, wantsLocal, wantedReplicas, until);
  },
});
