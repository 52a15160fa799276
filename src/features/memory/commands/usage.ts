import { SYNTAX_ERROR } from '../../../base/errors';
import { Flag, subcommand } from '../../../engine/command';
import { ON_ALL_SHARDS, REPORT_BY_SHARD } from '../../../engine/shared/administration';
import { Double, writeStructure } from '../../../engine/shared/structured-reply';
import { overheadOf } from '../info';
import type { MemoryControl } from '../memory-control';

/** What MEMORY STATS has under other names than INFO. */
const FIELDS_OF_INFO = {
  'peak.allocated': 'used_memory_peak',
  'total.allocated': 'used_memory',
  'startup.allocated': 'used_memory_startup',
  'replication.backlog': 'mem_replication_backlog',
  'clients.slaves': 'mem_clients_slaves',
  'clients.normal': 'mem_clients_normal',
  'aof.buffer': 'mem_aof_buffer',
  'lua.caches': 'used_memory_scripts_eval',
  'functions.caches': 'used_memory_functions',
  'script.VMs': 'used_memory_vm_total',
  'overhead.total': 'used_memory_overhead',
  'dataset.bytes': 'used_memory_dataset',
  'allocator.allocated': 'allocator_allocated',
  'allocator.active': 'allocator_active',
  'allocator.resident': 'allocator_resident',
  'allocator-fragmentation.bytes': 'allocator_frag_bytes',
  'rss-overhead.bytes': 'rss_overhead_bytes',
  'fragmentation.bytes': 'mem_fragmentation_bytes',
};

export const memoryUsage = subcommand({
  syntax: 'MEMORY USAGE key [SAMPLES count]',
  summary:
    'Returns the bytes that a key and its value take. The figure is exact, so SAMPLES changes nothing.',
  flags: Flag.ReadOnly,
  keys: 'RO',
  run({ db, reply }, args) {
    for (let i = 3; i < args.count; i += 2) {
      if (!args.is(i, 'SAMPLES') || args.integer(i + 1) < 0) throw SYNTAX_ERROR;
    }
    db.admit(args.key(2), false);
    const entry = db.peek(args.key(2));
    if (entry) reply.integer(db.table.bytesOf(entry));
    else reply.nil();
  },
});

export const memoryStats = subcommand({
  syntax: 'MEMORY STATS',
  summary: 'Breaks down the memory in use.',
  tips: REPORT_BY_SHARD,
  run({ reply }, _args, { engine }: MemoryControl) {
    const info = engine.modules.info('Memory') as Record<string, number>;
    const { used_memory: usedBytes, used_memory_peak: peakBytes, used_memory_dataset: datasetBytes } = info;
    const { used_memory_rss: residentBytes, allocator_resident: reservedBytes } = info;
    const databases = engine.keyspace.databases.filter(({ table }) => table.size > 0);
    const keys = databases.reduce((sum, { table }) => sum + table.size, 0);
    writeStructure(reply, {
      ...Object.fromEntries(Object.entries(FIELDS_OF_INFO).map(([name, field]) => [name, info[field]])),
      ...Object.fromEntries(databases.map(({ id, table }) => [`db.${id}`, overheadOf(table)])),
      'keys.count': keys,
      'keys.bytes-per-key': keys > 0 ? Math.floor(usedBytes / keys) : 0,
      'dataset.percentage': new Double((100 * datasetBytes) / usedBytes),
      'peak.percentage': new Double((100 * usedBytes) / peakBytes),
      'allocator-fragmentation.ratio': new Double(reservedBytes / usedBytes),
      'rss-overhead.ratio': new Double(residentBytes / reservedBytes),
      fragmentation: new Double(residentBytes / usedBytes),
    });
  },
});

export const memoryPurge = subcommand({
  syntax: 'MEMORY PURGE',
  summary: 'Starts compacting sparse pages in the background, to give their memory back.',
  tips: ON_ALL_SHARDS,
  run({ reply }, _args, { compaction }: MemoryControl) {
    compaction.purge();
    reply.ok();
  },
});
