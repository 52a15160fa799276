// The fields of INFO that the engine and the store have.

import { machine, release, type } from 'node:os';
import { MAYFLY_VERSION, REDIS_VERSION } from '../../base/version';
import { type Client, Hold } from '../../engine/client';
import type { Fields } from '../../engine/modules/declaration';
import { averageTtl } from '../../store/expiry/deadline-summary';
import { countKeys } from '../../store/traversal';
import type { Host } from './host';

const SECONDS_PER_DAY = 86_400;
const NARROW_ARCHITECTURES = ['arm', 'ia32'];

function server({ config, keyspace, runId, startedAt }: Host): Fields {
  const uptime = Math.max(0, Math.floor((keyspace.now - startedAt) / 1000));
  return {
    redis_version: REDIS_VERSION,
    mayfly_version: MAYFLY_VERSION,
    node_version: process.versions.node,

    os: `${type()} ${release()} ${machine()}`,
    arch_bits: NARROW_ARCHITECTURES.includes(process.arch) ? 32 : 64,
    process_id: process.pid,
    run_id: runId,

    server_time_usec: keyspace.now * 1000,
    uptime_in_seconds: uptime,
    uptime_in_days: Math.floor(uptime / SECONDS_PER_DAY),
    config_file: Buffer.from(config.file ?? '').toString('latin1'),
    io_threads_active: 0,
  };
}

function clients(engine: Host): Fields {
  const { blocking } = engine;
  const all = [...engine.clients.values()];
  const count = (test: (client: Client) => unknown): number => all.filter(test).length;
  return {
    connected_clients: count(({ kind }) => kind !== 'replica'),
    blocked_clients: count(({ holds }) => holds & (Hold.Blocked | Hold.Postponed)),

    clients_in_timeout_table: count(({ wait }) => wait?.timer),

    total_blocking_keys: blocking.keys.size,
    total_blocking_keys_on_nokey: new Set(
      [...blocking.waits].flatMap(({ options, groups }) => (options.wakeOnLoss ? groups : [])),
    ).size,
  };
}

function stats({ stats, keyspace }: Host): Fields {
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
    pending_deadlines: keyspace.databases.reduce(
      (sum, db) => sum + db.table.deadlines.size + db.table.memberDeadlines.size,
      0,
    ),

    keyspace_hits: keyspace.stats.hits,
    keyspace_misses: keyspace.stats.misses,
    total_forks: 0,

    total_error_replies: stats.errorReplies,
    total_reads_processed: stats.reads,
    total_writes_processed: stats.writes,
    client_query_buffer_limit_disconnections: stats.queryBufferDisconnections,
    client_output_buffer_limit_disconnections: stats.outputBufferDisconnections,
  };
}

function cpu(): Fields {
  const { system, user } = process.cpuUsage();
  return { used_cpu_sys: (system / 1e6).toFixed(6), used_cpu_user: (user / 1e6).toFixed(6) };
}

function commandStats({ registry, stats }: Host): Fields {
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

function errorStats({ stats }: Host): Fields {
  const codes = [...stats.errorsByCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    codes.map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
  );
}

function databases({ keyspace }: Host): Fields {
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
};
