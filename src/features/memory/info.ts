import { totalmem } from 'node:os';
import { formatBytes } from '../../base/bytes/format-bytes';
import type { Fields } from '../../engine/modules/declaration';
import { sizeFields } from '../../engine/shared/size-fields';
import type { KeyTable } from '../../store/key-table';
import { bufferedBytesOf } from './client-eviction';
import type { MemoryControl } from './memory-control';

/** By MEMORY STATS's names, what a table takes to find and order its keys. */
export function overheadOf({ index, deadlines, memberDeadlines, blessed }: KeyTable): Record<string, number> {
  return {
    'overhead.hashtable.main': index.bytes,
    'overhead.hashtable.expires': deadlines.bytes + memberDeadlines.bytes,
    ...(blessed && { 'overhead.hashtable.blessed': blessed.bytes }),
  };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, it) => total + it, 0);
}

function ratio(part: number, whole: number, scale = 1): string {
  return (scale * (whole > 0 ? part / whole : 1)).toFixed(2);
}

export function memoryUse({ engine, monitoring, compaction, startupBytes }: MemoryControl): Fields {
  const { config, keyspace, clients } = engine;
  const { memory, reclaimer } = keyspace.storage;
  const { usedBytes, reservedBytes } = memory;
  const { rss, heapUsed } = process.memoryUsage();
  const peak = monitoring.peakMemory();
  const overhead = sum(keyspace.databases.flatMap(({ table }) => Object.values(overheadOf(table))));
  const buffered = (ofReplicas: boolean): number =>
    sum([...clients.values()].filter(({ kind }) => (kind === 'replica') === ofReplicas).map(bufferedBytesOf));
  return {
    ...sizeFields('used_memory', usedBytes),
    ...sizeFields('used_memory_rss', rss),
    ...sizeFields('used_memory_peak', peak.bytes),
    used_memory_peak_time: Math.floor(peak.atMs / 1000),
    used_memory_peak_perc: `${ratio(usedBytes, peak.bytes, 100)}%`,
    used_memory_overhead: overhead,
    used_memory_startup: startupBytes,
    used_memory_dataset: usedBytes - overhead,
    used_memory_dataset_perc: `${ratio(usedBytes - overhead, usedBytes, 100)}%`,
    ...sizeFields('used_memory_js_heap', heapUsed),
    ...sizeFields('total_system_memory', totalmem()),
    maxmemory: config.format('maxmemory'),
    maxmemory_human: formatBytes(config.get('maxmemory')),
    maxmemory_policy: config.get('maxmemory-policy'),
    allocator_allocated: usedBytes,
    allocator_active: reservedBytes,
    allocator_resident: reservedBytes,
    allocator_frag_bytes: reservedBytes - usedBytes,
    allocator_frag_ratio: ratio(reservedBytes, usedBytes),
    // The allocator holds no pages but those that it counts as active.
    allocator_rss_bytes: 0,
    allocator_rss_ratio: ratio(1, 1),
    rss_overhead_bytes: rss - reservedBytes,
    rss_overhead_ratio: ratio(rss, reservedBytes),
    mem_fragmentation_ratio: ratio(rss, usedBytes),
    mem_fragmentation_bytes: rss - usedBytes,
    mem_not_counted_for_evict: keyspace.pinned.bytes,
    mem_clients_slaves: buffered(true),
    mem_clients_normal: buffered(false),
    mem_allocator: 'mayfly',
    active_defrag_running: Number(compaction.isRunning),
    lazyfree_pending_objects: reclaimer.pending,
    lazyfreed_objects: reclaimer.finished,
  };
}

export function memoryCounters({ limit, compaction, clientEviction }: MemoryControl): Fields {
  const { movedSlots, keptSlots, movedKeys, keptKeys } = compaction.counts;
  return {
    ...limit.stats,
    evicted_clients: clientEviction.evictedClients,
    active_defrag_hits: movedSlots,
    active_defrag_misses: keptSlots,
    active_defrag_key_hits: movedKeys,
    active_defrag_key_misses: keptKeys,
    total_active_defrag_time: Math.round(compaction.workedMs),
  };
}
