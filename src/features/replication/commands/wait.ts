import { ReplyError } from '../../../base/errors';
import { Category, command, Flag } from '../../../engine/command';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import { Replication } from '../replication';

const ON_REPLICA = new ReplyError(
  'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.',
);

export const wait = command({
  syntax: 'WAIT numreplicas timeout',
  summary: 'Waits until some replicas have applied the writes so far, and counts those that have.',
  flags: Flag.Blocking,
  categories: Category.Connection,
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(client, args) {
    const { isReplica, waits } = client.engine.service(Replication);
    if (isReplica) throw ON_REPLICA;
    waits.wait(client, args.integer(1), readTimeoutMs(args, 2, client.db.keyspace.now));
  },
});
