// The fields of INFO that the engine and the store have.

import { machine, release, type } from 'node:os';
import { toByteString } from '../../base/bytes/byte-string';
import { MAYFLY_VERSION, REDIS_VERSION } from '../../base/version';
import { type Client, Hold } from '../../engine/client';
import type { Fields } from '../../engine/modules/declaration';
import { averageTtl, dueShare } from '../../store/expiry/deadline-summary';
import { countKeys } from '../../store/traversal';
import type { Context } from './context';

const SECONDS_PER_DAY = 86_400;
const NARROW_ARCHITECTURES = ['arm', 'ia32'];

function server({ engine: { config, keyspace, runId, startedAt } }: Context): Fields {
  const uptime = Math.max(0, Math.floor((keyspace.now - startedAt) / 1000));
  return {
    redis_version: REDIS_VERSION,
    mayfly_version: MAYFLY_VERSION,
    node_version: process.versions.node,

    os: `${type()} ${release()} ${machine()}`,
    arch_bits: NARROW_ARCHITECTURES.includes(process.arch) ? 32 : 64,
    process_id: process.pid,
    process_supervised: 'no',
    run_id: runId,

    server_time_usec: keyspace.now * 1000,
    uptime_in_seconds: uptime,
    uptime_in_days: Math.floor(uptime / SECONDS_PER_DAY),
    executable: toByteString(process.execPath),
    config_file: toByteString(config.file),
    io_threads_active: 0,
  };
}

function clients({ engine }: Context): Fields {
  const { blocking } = engine;
  const all = [...engine.clients.values()];
  const count = (test: (client: Client) => unknown): number => all.filter(test).length;
  const most = (bytesOf: (client: Client) => number): number =>
    all.reduce((max, it) => Math.max(max, bytesOf(it)), 0);
  return {
    connected_clients: count(({ kind }) => kind !== 'replica'),
    cluster_connections: 0,
    client_recent_max_input_buffer: most(({ link }) => link?.inputBytes ?? 0),
    client_recent_max_output_buffer: most(({ unsentBytes }) => unsentBytes),
    blocked_clients: count(({ holds }) => holds & (Hold.Blocked | Hold.Postponed)),

    clients_in_timeout_table: count(({ wait }) => wait?.timer),

    total_blocking_keys: blocking.keys.size,
    total_blocking_keys_on_nokey: new Set(
      [...blocking.waits].flatMap(({ options, groups }) => (options.wakeOnLoss ? groups : [])),
    ).size,
  };
}

function stats({ engine: { stats, keyspace } }: Context): Fields {
  return {
    total_connections_received: stats.connections,
    total_commands_processed: stats.commands,

    total_net_input_bytes: stats.inputBytes,
    total_net_output_bytes: stats.outputBytes,
    rejected_connections: stats.rejectedConnections,
    expired_subkeys: keyspace.stats.expiredMembers,
    expired_subkeys_active: keyspace.stats.sweptMembers,
    expired_keys: keyspace.stats.expiredKeys,
    expired_keys_active: keyspace.stats.sweptKeys,
    expired_stale_perc: (100 * dueShare(keyspace.databases)).toFixed(2),
    expired_time_cap_reached_count: keyspace.stats.unfinishedSweeps,
    expire_cycle_cpu_milliseconds: Math.floor(keyspace.stats.sweepMs),
    blessed_keys: keyspace.databases.reduce((sum, { table }) => sum + table.blessedKeys, 0),
    pending_deadlines: keyspace.databases.reduce(
      (sum, db) => sum + db.table.deadlines.size + db.table.memberDeadlines.size,
      0,
    ),

    keyspace_hits: keyspace.stats.hits,
    keyspace_misses: keyspace.stats.misses,
    total_forks: 0,
    latest_fork_usec: 0,

    unexpected_error_replies: stats.unexpectedErrors,
    total_error_replies: stats.errorReplies,
    total_reads_processed: stats.reads,
    total_writes_processed: stats.writes,
    io_threaded_reads_processed: 0,
    io_threaded_writes_processed: 0,
    client_query_buffer_limit_disconnections: stats.queryBufferDisconnections,
    client_output_buffer_limit_disconnections: stats.outputBufferDisconnections,
  };
}

function cpuSeconds(suffix: string, { system, user }: NodeJS.CpuUsage): Fields {
  return {
    [`used_cpu_sys${suffix}`]: (system / 1e6).toFixed(6),
    [`used_cpu_user${suffix}`]: (user / 1e6).toFixed(6),
  };
}

function cpu(): Fields {
  // Node 20 cannot tell one thread's share.
  const mainThread = (process as { threadCpuUsage?(): NodeJS.CpuUsage }).threadCpuUsage?.();
  return {
    ...cpuSeconds('', process.cpuUsage()),
    ...cpuSeconds('_children', { system: 0, user: 0 }),
    ...(mainThread && cpuSeconds('_main_thread', mainThread)),
  };
}

function commandStats({ engine: { registry, stats } }: Context): Fields {
  const fields: Record<string, string> = {};
  for (const { id, name } of registry.used) {
    const [calls, rejected, failed] = [stats.calls[id], stats.rejectedCalls[id], stats.failedCalls[id]];
    if (calls + rejected + failed === 0) continue;
    const micros = Math.round(stats.timesOf(id).sum);
    const time = `usec=${micros},usec_per_call=${(micros / Math.max(1, calls)).toFixed(2)}`;
    fields[`cmdstat_${name}`] = `calls=${calls},${time},rejected_calls=${rejected},failed_calls=${failed}`;
  }
  return fields;
}

function errorStats({ engine: { stats } }: Context): Fields {
  const codes = [...stats.errorsByCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    codes.map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
  );
}

function databases({ engine: { keyspace } }: Context): Fields {
  const fields: Record<string, string> = {};
  for (const db of keyspace.databases) {
    const keys = countKeys(db);
    if (keys === 0) continue;
    const { timedKeys, memberDeadlines } = db.table;
    const expires = Math.min(keys, timedKeys);
    fields[`db${db.id}`] =
      `keys=${keys},expires=${expires},avg_ttl=${BigInt(averageTtl(db))},subexpiry=${memberDeadlines.size}`;
  }
  return fields;
}

export const SECTIONS = {
  Server: server,
  Clients: clients,
  Stats: stats,
  CPU: cpu,
  Commandstats: commandStats,
  Errorstats: errorStats,
  Keyspace: databases,
  Keysizes: ({ keySizes }: Context) => keySizes.fieldsOf('keysizes'),
  Streams: ({ keySizes }: Context) => keySizes.fieldsOf('streams'),
};
