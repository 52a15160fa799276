import type { Fields } from '../../engine/modules/declaration';
import { countDue } from './expiry-health';
import type { Monitoring } from './monitoring';

export function rates({ metrics, engine, slowWork: { totals } }: Monitoring): Fields {
  const lateness = metrics.expiryLateness.recent;
  return {
    instantaneous_ops_per_sec: Math.floor(metrics.perSecond('commands')),
    instantaneous_input_kbps: (metrics.perSecond('inputBytes') / 1024).toFixed(2),
    instantaneous_output_kbps: (metrics.perSecond('outputBytes') / 1024).toFixed(2),
    expiry_lateness_p50_ms: lateness.percentile(50),
    expiry_lateness_p99_ms: lateness.percentile(99),
    expiry_lateness_max_ms: lateness.max,
    expiry_due_items: countDue(engine.keyspace),
    slowlog_commands_count: totals.count,
    slowlog_commands_time_ms_max: totals.maxMs.toFixed(2),
    slowlog_commands_time_ms_sum: totals.sumMs.toFixed(2),
  };
}

export function latencyStats({ engine: { registry, stats, config } }: Monitoring): Fields {
  const percentiles = config.get('latency-tracking-info-percentiles');
  if (!config.get('latency-tracking') || percentiles.length === 0) return {};
  const fields: Record<string, string> = {};
  for (const { id, name } of registry.used.filter((it) => stats.calls[it.id] > 0)) {
    const times = stats.timesOf(id);
    if (times.count === 0) continue;
    const shown = percentiles.map((percent) => `p${percent}=${times.percentile(percent).toFixed(3)}`);
    fields[`latency_percentiles_usec_${name}`] = shown.join(',');
  }
  return fields;
}
