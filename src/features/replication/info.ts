import type { Fields } from '../../engine/modules/declaration';
import type { Host } from './host';
import { ID_LENGTH } from './protocol';
import type { Replica } from './replica';
import type { Replication } from './replication';
import type { Upstream } from './upstream';

function describeUpstream(
  { config, clock }: Host,
  upstream: Upstream,
  { history, priority }: Replication,
): Fields {
  const { offset } = history;
  const { address, state, stream, downSince, silentSeconds } = upstream;
  return {
    master_host: address.host,
    master_port: address.port,
    master_link_status: stream ? 'up' : 'down',
    master_last_io_seconds_ago: stream ? silentSeconds : -1,
    master_sync_in_progress: Number(state === 'sync'),
    slave_read_repl_offset: offset + (stream?.inputBytes ?? 0),
    slave_repl_offset: offset,
    ...(state === 'sync' && {
      master_sync_read_bytes: upstream.received?.end ?? 0,
      master_sync_last_io_seconds_ago: silentSeconds,
    }),
    ...(!stream && {
      master_link_down_since_seconds:
        downSince === undefined ? -1 : Math.floor((clock.elapsedMs() - downSince) / 1000),
    }),
    slave_priority: priority,
    slave_read_only: Number(config.get('replica-read-only')),
    replica_announced: Number(config.get('replica-announced')),
  };
}

function describeReplica({ host, port, state, ackedOffset, lagSeconds }: Replica): string {
  return `ip=${host},port=${port},state=${state},offset=${ackedOffset},lag=${lagSeconds}`;
}

/** INFO's section. Sentinel finds replicas, and chooses among them, by these fields. */
export function describeReplication(replication: Replication): Fields {
  const { engine, upstream, history } = replication;
  const { backlog, previous, offset } = history;
  const replicas = replication.replicas.all;
  return {
    role: upstream ? 'slave' : 'master',
    ...(upstream && describeUpstream(engine, upstream, replication)),
    connected_slaves: replicas.length,
    ...(replication.needsReplicas && { min_slaves_good_slaves: replication.goodReplicas }),
    ...Object.fromEntries(replicas.map((replica, i) => [`slave${i}`, describeReplica(replica)])),
    master_failover_state: replication.failover.state,
    master_replid: history.id,
    master_replid2: previous?.id ?? '0'.repeat(ID_LENGTH),
    master_repl_offset: offset,
    second_repl_offset: previous ? previous.offset + 1 : -1,
    repl_backlog_active: Number(backlog !== undefined),
    repl_backlog_size: engine.config.get('repl-backlog-size'),
    repl_backlog_first_byte_offset: backlog ? backlog.start + 1 : 0,
    repl_backlog_histlen: backlog ? backlog.end - backlog.start : 0,
  };
}
