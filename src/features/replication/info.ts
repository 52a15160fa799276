import type { Fields } from '../../engine/modules/declaration';
import type { Arrival } from './handshake';
import type { Host } from './host';
import { ID_LENGTH } from './protocol';
import type { Replica } from './replica';
import type { Replication } from './replication';
import type { Upstream } from './upstream';

function describeArrival({ bytes, totalBytes }: Arrival): Fields {
  const isKnown = totalBytes > 0;
  return {
    master_sync_total_bytes: totalBytes,
    master_sync_read_bytes: bytes.end,
    master_sync_left_bytes: isKnown ? totalBytes - bytes.end : -1,
    master_sync_perc: (isKnown ? (100 * bytes.end) / totalBytes : 0).toFixed(2),
  };
}

function describeUpstream({ config }: Host, upstream: Upstream, { history, priority }: Replication): Fields {
  const { offset } = history;
  const { address, state, stream, record, arrival, silentSeconds } = upstream;
  return {
    master_host: address.host,
    master_port: address.port,
    master_link_status: stream ? 'up' : 'down',
    master_last_io_seconds_ago: stream ? silentSeconds : -1,
    master_sync_in_progress: Number(state === 'sync'),
    slave_read_repl_offset: offset + (stream?.inputBytes ?? 0),
    slave_repl_offset: offset,
    // The stream waits at the primary during a full sync, and one thread does all the work.
    replica_full_sync_buffer_size: 0,
    replica_full_sync_buffer_peak: 0,
    ...(arrival && { ...describeArrival(arrival), master_sync_last_io_seconds_ago: silentSeconds }),
    ...record.fields,
    ...(stream && { master_client_io_thread: 0 }),
    slave_priority: priority,
    slave_read_only: Number(config.get('replica-read-only')),
    replica_announced: Number(config.get('replica-announced')),
  };
}

function describeReplica({ host, port, state, ackedOffset, lagSeconds }: Replica): string {
  return `ip=${host},port=${port},state=${state},offset=${ackedOffset},lag=${lagSeconds},io-thread=0`;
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

/** For INFO's section on memory. What slow replicas keep of the stream beyond the backlog's size counts as theirs. */
export function describeBuffers({ engine, history: { backlog }, replicas }: Replication): Fields {
  const bytes = backlog ? backlog.end - backlog.start : 0;
  const owed = replicas.all.length > 0 ? Math.max(0, bytes - engine.config.get('repl-backlog-size')) : 0;
  return {
    mem_replication_backlog: bytes - owed,
    mem_total_replication_buffers: bytes,
    mem_replica_full_sync_buffer: 0,
  };
}
