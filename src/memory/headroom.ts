// How much more this process can take before something ends it, less a reserve to go on serving with.

import { freemem, totalmem } from 'node:os';

const MIB = 1024 * 1024;
/** The most of V8's limit that is the young generation's, and so of no use to data. */
const YOUNG_GENERATION_BYTES = (Number.parseInt(process.versions.node, 10) >= 23 ? 192 : 48) * MIB;
/** V8 gives up when its old generation stays above 80% and collections gain little. */
const USABLE_HEAP_SHARE = 0.75;
const RESERVE_SHARE = 0.05;
const MIN_RESERVE_BYTES = 48 * MIB;
const MAX_RESERVE_BYTES = 256 * MIB;

export interface Heap {
  /** What V8's old generation may hold: `--max-old-space-size`. */
  readonly limitBytes: number;
  /** With garbage. */
  readonly usedBytes: number;
  readonly youngBytes: number;
  /** The old generation with the free space in its pages. */
  readonly oldPageBytes: number;
}

export function measureHeap(): Heap {
  // Slow to load, and a small server never gets here.
  const { getHeapStatistics, getHeapSpaceStatistics } = process.getBuiltinModule('node:v8');
  const { heap_size_limit: limit, used_heap_size: usedBytes, total_heap_size: total } = getHeapStatistics();
  const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
  // On a small machine the young generation is smaller too.
  const limitBytes = Math.max(limit - YOUNG_GENERATION_BYTES, limit / 4);
  return {
    limitBytes,
    usedBytes,
    youngBytes: young?.space_used_size ?? 0,
    oldPageBytes: total - (young?.space_size ?? 0),
  };
}

export function heapHeadroom(): number {
  const { limitBytes, usedBytes, youngBytes } = measureHeap();
  return limitBytes * USABLE_HEAP_SHARE - (usedBytes - youngBytes);
}

/** Of the machine, or of the container if that has less. */
export function systemHeadroom(): number {
  const limit = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const reserve = Math.min(Math.max(limit * RESERVE_SHARE, MIN_RESERVE_BYTES), MAX_RESERVE_BYTES);
  // macOS counts its caches as taken, so its free memory is always close to none.
  const available = process.platform === 'darwin' ? Infinity : freemem();
  return Math.min(limit - process.memoryUsage.rss(), available) - reserve;
}
