import { totalmem } from 'node:os';
import { formatBytes } from '../../base/bytes/format-bytes';
import type { Fields } from '../../engine/modules/declaration';
import type { MemoryControl } from './memory-control';

function size(name: string, bytes: number): Fields {
  return { [name]: bytes, [`${name}_human`]: formatBytes(bytes) };
}

export function memoryUse({ engine: { config, keyspace }, monitoring, compaction }: MemoryControl): Fields {
  const { memory, reclaimer } = keyspace.storage;
  const { usedBytes, reservedBytes } = memory;
  const { rss, heapUsed } = process.memoryUsage();
  return {
    ...size('used_memory', usedBytes),
    ...size('used_memory_rss', rss),
    ...size('used_memory_peak', monitoring.peakMemory()),
    ...size('used_memory_js_heap', heapUsed),
    ...size('total_system_memory', totalmem()),
    maxmemory: config.format('maxmemory'),
    maxmemory_human: formatBytes(config.get('maxmemory')),
    maxmemory_policy: config.get('maxmemory-policy'),
    allocator_allocated: usedBytes,
    allocator_resident: reservedBytes,
    allocator_frag_bytes: reservedBytes - usedBytes,
    allocator_frag_ratio: (usedBytes > 0 ? reservedBytes / usedBytes : 1).toFixed(2),
    mem_fragmentation_ratio: (usedBytes > 0 ? rss / usedBytes : 1).toFixed(2),
    mem_fragmentation_bytes: rss - usedBytes,
    mem_not_counted_for_evict: keyspace.pinned.bytes,
    mem_allocator: 'mayfly',
    active_defrag_running: Number(compaction.isRunning),
    lazyfree_pending_objects: reclaimer.pending,
    lazyfreed_objects: reclaimer.finished,
  };
}

export function memoryCounters({ limit, compaction, clientEviction }: MemoryControl): Fields {
  return {
    ...limit.stats,
    evicted_clients: clientEviction.evictedClients,
    total_active_defrag_time: Math.round(compaction.workedMs),
  };
}
