// The fields of INFO that the core knows. Services add theirs, and may replace these, through `Service.info`.

import { machine, release, totalmem, type } from 'node:os';
import { formatBytes } from '../../base/bytes/format-bytes';
import { MAYFLY_VERSION, REDIS_VERSION } from '../../base/version';
import { type Client, Hold } from '../../engine/client';
import type { Engine } from '../../engine/engine';
import type { InfoFields } from '../../engine/service';
import { averageTtl } from '../../store/expiry/deadline-summary';
import { countKeys } from '../../store/traversal';
import { Metrics } from '../monitoring/metrics';
import { Tracking } from '../tracking/tracking';

const SECONDS_PER_DAY = 86_400;
const NARROW_ARCHITECTURES = ['arm', 'ia32'];

function server({ config, keyspace, runId, startedAt }: Engine): InfoFields {
  const uptime = Math.max(0, Math.floor((keyspace.now - startedAt) / 1000));
  return {
    redis_version: REDIS_VERSION,
    mayfly_version: MAYFLY_VERSION,
    node_version: process.versions.node,
    redis_mode: 'standalone',
    os: `${type()} ${release()} ${machine()}`,
    arch_bits: NARROW_ARCHITECTURES.includes(process.arch) ? 32 : 64,
    process_id: process.pid,
    run_id: runId,
    tcp_port: config.get('port'),
    server_time_usec: keyspace.now * 1000,
    uptime_in_seconds: uptime,
    uptime_in_days: Math.floor(uptime / SECONDS_PER_DAY),
    config_file: Buffer.from(config.file ?? '').toString('latin1'),
    io_threads_active: 0,
  };
}

function clients(engine: Engine): InfoFields {
  const { blocking, transactions } = engine;
  const all = [...engine.clients.values()];
  const count = (test: (client: Client) => unknown): number => all.filter(test).length;
  return {
    connected_clients: count(({ kind }) => kind !== 'replica'),
    blocked_clients: count(({ holds }) => holds & (Hold.Blocked | Hold.Postponed)),
    tracking_clients: engine.service(Tracking).trackers.size,
    pubsub_clients: count(({ subscriptionCount }) => subscriptionCount > 0),
    watching_clients: transactions.watches.size,
    clients_in_timeout_table: count(({ wait }) => wait?.timer),
    total_watched_keys: transactions.keys.size,
    total_blocking_keys: blocking.keys.size,
    total_blocking_keys_on_nokey: new Set(
      [...blocking.waits].flatMap(({ options, groups }) => (options.wakeOnLoss ? groups : [])),
    ).size,
  };
}

function size(name: string, bytes: number): InfoFields {
  return { [name]: bytes, [`${name}_human`]: formatBytes(bytes) };
}

function memory(engine: Engine): InfoFields {
  const { memory, reclaimer } = engine.keyspace.storage;
  const { usedBytes, reservedBytes } = memory;
  const { rss, heapUsed } = process.memoryUsage();
  return {
    ...size('used_memory', usedBytes),
    ...size('used_memory_rss', rss),
    ...size('used_memory_peak', engine.service(Metrics).peakMemory()),
    ...size('used_memory_js_heap', heapUsed),
    ...size('total_system_memory', totalmem()),
    allocator_frag_ratio: (usedBytes > 0 ? reservedBytes / usedBytes : 1).toFixed(2),
    mem_fragmentation_ratio: (usedBytes > 0 ? rss / usedBytes : 1).toFixed(2),
    mem_fragmentation_bytes: rss - usedBytes,
    mem_not_counted_for_evict: 0,
    mem_allocator: 'mayfly',
    lazyfree_pending_objects: reclaimer.pending,
    lazyfreed_objects: reclaimer.finished,
  };
}

function stats(engine: Engine): InfoFields {
  const { stats, keyspace, pubsub } = engine;
  const metrics = engine.service(Metrics);
  const lateness = metrics.expiryLateness;
  const { table, broadcasts } = engine.service(Tracking);
  return {
    total_connections_received: stats.connections,
    total_commands_processed: stats.commands,
    instantaneous_ops_per_sec: Math.floor(metrics.perSecond('commands')),
    total_net_input_bytes: stats.inputBytes,
    total_net_output_bytes: stats.outputBytes,
    instantaneous_input_kbps: (metrics.perSecond('inputBytes') / 1024).toFixed(2),
    instantaneous_output_kbps: (metrics.perSecond('outputBytes') / 1024).toFixed(2),
    rejected_connections: stats.rejectedConnections,
    expired_subkeys: keyspace.stats.expiredMembers,
    expired_keys: keyspace.stats.expiredKeys,
    pending_deadlines: keyspace.databases.reduce(
      (sum, db) => sum + db.table.deadlines.size + db.table.memberDeadlines.size,
      0,
    ),
    expiry_lateness_p50_ms: lateness.percentile(50),
    expiry_lateness_p99_ms: lateness.percentile(99),
    expiry_lateness_max_ms: lateness.max,
    keyspace_hits: keyspace.stats.hits,
    keyspace_misses: keyspace.stats.misses,
    pubsub_channels: pubsub.channels.topics.size,
    pubsub_patterns: pubsub.patterns.topics.size,
    pubsubshard_channels: pubsub.shardChannels.topics.size,
    total_forks: 0,
    tracking_total_keys: table.size,
    tracking_total_items: table.items,
    tracking_total_prefixes: broadcasts.prefixCount,
    total_error_replies: stats.errorReplies,
    total_reads_processed: stats.reads,
    total_writes_processed: stats.writes,
    client_query_buffer_limit_disconnections: stats.queryBufferDisconnections,
    client_output_buffer_limit_disconnections: stats.outputBufferDisconnections,
  };
}

function cpu(): InfoFields {
  const { system, user } = process.cpuUsage();
  return { used_cpu_sys: (system / 1e6).toFixed(6), used_cpu_user: (user / 1e6).toFixed(6) };
}

function commandStats({ registry, stats }: Engine): InfoFields {
  const fields: Record<string, string> = {};
  for (const { id, name } of registry.all) {
    const [calls, rejected, failed] = [stats.calls[id], stats.rejectedCalls[id], stats.failedCalls[id]];
    if (calls + rejected + failed === 0) continue;
    const micros = Math.round(stats.timesOf(id).sum);
    const time = `usec=${micros},usec_per_call=${(micros / Math.max(1, calls)).toFixed(2)}`;
    fields[`cmdstat_${name}`] = `calls=${calls},${time},rejected_calls=${rejected},failed_calls=${failed}`;
  }
  return fields;
}

function errorStats({ stats }: Engine): InfoFields {
  const codes = [...stats.errorsByCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    codes.map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
  );
}

function latencyStats({ registry, stats, config }: Engine): InfoFields {
  const percentiles = config.get('latency-tracking-info-percentiles');
  if (!config.get('latency-tracking') || percentiles.length === 0) return {};
  const fields: Record<string, string> = {};
  for (const { id, name } of registry.all.filter((it) => stats.calls[it.id] > 0)) {
    const times = stats.timesOf(id);
    if (times.count === 0) continue;
    const shown = percentiles.map((percent) => `p${percent}=${times.percentile(percent).toFixed(3)}`);
    fields[`latency_percentiles_usec_${name}`] = shown.join(',');
  }
  return fields;
}

function databases({ keyspace }: Engine): InfoFields {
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

export const SECTIONS: Readonly<Record<string, (engine: Engine) => InfoFields>> = {
  Server: server,
  Clients: clients,
  Memory: memory,
  Persistence: () => ({ loading: 0, async_loading: 0 }),
  Stats: stats,
  Replication: () => ({}),
  CPU: cpu,
  Modules: () => ({}),
  Commandstats: commandStats,
  Errorstats: errorStats,
  Latencystats: latencyStats,
  Cluster: () => ({}),
  Keyspace: databases,
};
