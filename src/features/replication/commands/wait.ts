import { ReplyError } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import type { Replication } from '../replication';

const ON_REPLICA = new ReplyError(
  'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.',
);

const AOF_ON_REPLICA = new ReplyError(
  'ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.',
);

export const wait = command({
  syntax: 'WAIT numreplicas timeout',
  summary: "Waits until some replicas have applied this client's writes, and counts those that have.",
  flags: Flag.Blocking,
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(client, args, replication: Replication) {
    const { isReplica, waits } = replication;
    if (isReplica) throw ON_REPLICA;
    waits.wait(client, args.integer(1), readTimeoutMs(args, 2, client.db.keyspace.now));
  },
});

export const waitaof = command({
  syntax: 'WAITAOF numlocal numreplicas timeout',
  summary: "Waits until this client's writes are synced to the log, here and on replicas.",
  flags: Flag.Blocking,
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(client, args, replication: Replication) {
    const wantsLocal = args.integerBetween(1, 0, 1) === 1;
    const wantedReplicas = args.nonNegative(2);
    const until = readTimeoutMs(args, 3, client.db.keyspace.now);
    const { isReplica, durabilityWaits: waits } = replication;
    if (isReplica) throw AOF_ON_REPLICA;
    waits.wait(client, wantsLocal, wantedReplicas, until);
  },
});
