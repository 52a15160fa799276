import { ReplyError } from '../../../base/errors';
import { command, DATALESS, type Declared, Flag } from '../../../engine/command';
import { MAX_PORT } from '../../../engine/settings/setting';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Replication } from '../replication';
import { HOST_PATTERN } from '../settings';

const IN_CLUSTER = new ReplyError('ERR REPLICAOF not allowed in cluster mode.');
const FAILING_OVER = new ReplyError('ERR REPLICAOF not allowed while failing over.');
const FROM_REPLICA = new ReplyError('ERR Command is not valid when client is a replica.');
const BAD_PORT = new ReplyError('ERR Invalid master port');
const BAD_HOST = new ReplyError('ERR Invalid master host');

function roleSetter(word: string, summary: string): Declared<Replication> {
  return command({
    syntax: `${word} <host port | NO ONE>`,
    summary,
    flags: Flag.Admin | Flag.NoScript | Flag.Stale | Flag.NoAsyncLoading,
    run({ reply, kind }, args, replication: Replication) {
      if (replication.offers.cluster.isEnabled) throw IN_CLUSTER;
      if (replication.failover.isUnderWay) throw FAILING_OVER;
      if (args.is(1, 'NO') && args.is(2, 'ONE')) {
        replication.promote();
        return reply.ok();
      }
      if (kind === 'replica') throw FROM_REPLICA;
      const [host, port] = [args.text(1), args.integerBetween(2, 0, MAX_PORT, BAD_PORT)];
      if (!HOST_PATTERN.test(host)) throw BAD_HOST;
      const current = replication.upstream?.address;
      if (current?.host.toLowerCase() === host.toLowerCase() && current.port === port) {
        return reply.simple('OK Already connected to specified master');
      }
      replication.follow({ host, port });
      reply.ok();
    },
  });
}

export const replicaof = roleSetter(
  'REPLICAOF',
  'Makes the server a replica of another, or a primary again.',
);
export const slaveof = roleSetter('SLAVEOF', 'The older name of REPLICAOF.');

export const role = command({
  syntax: 'ROLE',
  summary:
    "Tells whether the server is a primary or a replica, and how far along the primary's stream it is.",
  flags: Flag.NoScript | DATALESS | Flag.Fast,
  categories: ['admin', 'dangerous'],
  run({ reply }, _args, replication: Replication) {
    const { upstream, history, replicas } = replication;
    if (upstream) {
      const { address, state, stream } = upstream;
      return writeStructure(reply, [
        'slave',
        address.host,
        address.port,
        state,
        stream ? history.offset : -1,
      ]);
    }
    const online = replicas.all.filter(({ state }) => state === 'online');
    const rows = online.map(({ host, port, ackedOffset }) => [host, String(port), String(ackedOffset)]);
    writeStructure(reply, ['master', history.offset, rows]);
  },
});
