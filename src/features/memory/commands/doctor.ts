import { formatBytes } from '../../../base/bytes/format-bytes';
import { subcommand } from '../../../engine/command';
import { REPORT_BY_SHARD } from '../../../engine/shared/administration';
import { heapHeadroom, systemHeadroom } from '../../../memory/headroom';
import type { Host } from '../host';
import type { MemoryControl } from '../memory-control';

/** Less than this is not worth a remark, as waste; as headroom, it is too little. */
const NOTABLE_BYTES = 32 * 1024 * 1024;
const NEAR_LIMIT_SHARE = 0.9;

export const memoryDoctor = subcommand({
  syntax: 'MEMORY DOCTOR',
  summary: 'Looks for memory problems, and says what to do about them.',
  tips: REPORT_BY_SHARD,
  run({ reply }, _args, { engine }: MemoryControl) {
    reply.verbatim(`${[...findProblems(engine)].join('\n') || 'No memory problems found.'}\n`);
  },
});

export const memoryMallocStats = subcommand({
  syntax: 'MEMORY MALLOC-STATS',
  summary: "Describes the allocator's state.",
  tips: REPORT_BY_SHARD,
  run({ db, reply }) {
    const { usedBytes, reservedBytes, source } = db.keyspace.storage.memory;
    reply.verbatim(`Used: ${usedBytes}\nReserved: ${reservedBytes}\nArenas: ${source.arenas.size}\n`);
  },
});

function* findProblems({ keyspace, config, clients }: Host): Generator<string> {
  const { usedBytes, reservedBytes } = keyspace.storage.memory;
  const waste = reservedBytes - usedBytes;
  if (waste > Math.max(NOTABLE_BYTES, usedBytes / 2)) {
    yield `${formatBytes(waste)} is free inside pages. MEMORY PURGE or "activedefrag yes" gives it back.`;
  }
  const limit = config.get('maxmemory') || Infinity;
  if (usedBytes > limit * NEAR_LIMIT_SHARE && config.get('maxmemory-policy') === 'noeviction') {
    yield 'The data is close to maxmemory, where writes are refused. Raise it, or set a maxmemory-policy.';
  }
  if (heapHeadroom() < NOTABLE_BYTES)
    yield "The JavaScript heap is nearly full. Raise Node's --max-old-space-size.";
  if (systemHeadroom() < NOTABLE_BYTES)
    yield 'The machine or container is nearly full. Set a lower maxmemory.';
  for (const { id, reply, link } of clients.values()) {
    const buffered = reply.length + (link ? link.inputBytes + link.outputBytes : 0);
    if (buffered > NOTABLE_BYTES)
      yield `Client ${id} has ${formatBytes(buffered)} in its buffers. See CLIENT LIST.`;
  }
}
