import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Address } from '../../offers/network';
import { type FailoverPlan, isAt } from '../failover';
import type { Replication } from '../replication';

const IN_CLUSTER = new ReplyError(
  'ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.',
);
const NOTHING_TO_ABORT = new ReplyError('ERR No failover in progress.');

function refusal(reason: string): ReplyError {
  return new ReplyError(`ERR FAILOVER ${reason}`);
}

function readPlan(args: Args, now: number): FailoverPlan {
  let target: Address | undefined;
  let until = Infinity;
  let isForced = false;
  for (let i = 1; i < args.count; i++) {
    if (args.is(i, 'TIMEOUT') && until === Infinity) {
      until = now + args.integer(++i);
      if (until <= now) throw refusal('timeout must be greater than 0');
    } else if (args.is(i, 'TO') && !target) target = { host: args.text(++i), port: args.integer(++i) };
    else if (args.is(i, 'FORCE') && !isForced) isForced = true;
    else throw SYNTAX_ERROR;
  }
  return { target, until, isForced };
}

function checkPlan({ target, until, isForced }: FailoverPlan, replication: Replication): void {
  const replicas = replication.replicas.all;
  if (replication.failover.isUnderWay) throw refusal('already in progress.');
  if (replication.isReplica) throw refusal('is not valid when server is a replica.');
  if (replicas.length === 0) throw refusal('requires connected replicas.');
  if (isForced && (until === Infinity || !target)) {
    throw refusal('with force option requires both a timeout and target HOST and IP.');
  }
  if (!target) return;
  const heir = replicas.find((replica) => isAt(replica, target));
  if (!heir) throw refusal('target HOST and PORT is not a replica.');
  if (heir.state !== 'online') throw refusal('target replica is not online.');
}

export const failover = command({
  syntax: 'FAILOVER [TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]',
  summary: 'Changes places with a replica, pausing writes so that none is lost.',
  flags: Flag.Admin | Flag.NoScript | Flag.Stale,
  run({ reply }, args, replication: Replication) {
    if (replication.offers.cluster.isEnabled) throw IN_CLUSTER;
    if (args.count === 2 && args.is(1, 'ABORT')) {
      if (!replication.failover.isUnderWay) throw NOTHING_TO_ABORT;
      replication.failover.abort('FAILOVER ABORT');
    } else {
      const plan = readPlan(args, replication.engine.keyspace.now);
      checkPlan(plan, replication);
      replication.failover.begin(plan);
    }
    reply.ok();
  },
});
