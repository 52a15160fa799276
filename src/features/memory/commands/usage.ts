import { SYNTAX_ERROR } from '../../../base/errors';
import { Flag, subcommand } from '../../../engine/command';
import { ON_ALL_SHARDS, REPORT_BY_SHARD } from '../../../engine/shared/administration';
import { Double, writeStructure } from '../../../engine/shared/structured-reply';
import type { MemoryControl } from '../memory-control';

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
  run({ reply }, _args, { engine, monitoring }: MemoryControl) {
    const { keyspace } = engine;
    const peakBytes = monitoring.peakMemory();
    const { usedBytes, reservedBytes } = keyspace.storage.memory;
    const databases = keyspace.databases.filter(({ table }) => table.size > 0);
    const keys = databases.reduce((sum, { table }) => sum + table.size, 0);
    const overhead = keyspace.databases.reduce(
      (sum, { table }) => sum + table.index.bytes + table.deadlines.bytes + table.memberDeadlines.bytes,
      0,
    );
    const residentBytes = process.memoryUsage.rss();
    const tables = databases.map(({ id, table }) => [
      `db.${id}`,
      {
        'overhead.hashtable.main': table.index.bytes,
        'overhead.hashtable.expires': table.deadlines.bytes + table.memberDeadlines.bytes,
      },
    ]);
    writeStructure(reply, {
      'peak.allocated': peakBytes,
      'total.allocated': usedBytes,
      'overhead.total': overhead,
      'keys.count': keys,
      'keys.bytes-per-key': keys > 0 ? Math.floor(usedBytes / keys) : 0,
      'dataset.bytes': usedBytes - overhead,
      'allocator.allocated': usedBytes,
      'allocator.resident': reservedBytes,
      'allocator-fragmentation.bytes': reservedBytes - usedBytes,
      'rss-overhead.bytes': residentBytes - reservedBytes,
      'fragmentation.bytes': residentBytes - usedBytes,
      ...Object.fromEntries(tables),
      'dataset.percentage': new Double((100 * (usedBytes - overhead)) / usedBytes),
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
