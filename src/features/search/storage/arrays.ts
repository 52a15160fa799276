// Arrays of zeros for a query's work. Small ones are cut from a shared buffer, as Node's are, since a buffer of its own
// costs an array more than all that is then done with it.

const POOL_BYTES = 64 * 1024;
const MAX_POOLED_BYTES = POOL_BYTES / 8;
const ALIGNMENT = Float64Array.BYTES_PER_ELEMENT;

let pool = new ArrayBuffer(0);
let used = 0;

/** Returns where they start in `pool`, which may be a new one. */
function take(bytes: number): number {
  if (used + bytes > pool.byteLength) {
    pool = new ArrayBuffer(POOL_BYTES);
    used = 0;
  }
  const start = used;
  used += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
  return start;
}

export function newInts(length: number): Int32Array {
  const bytes = length * Int32Array.BYTES_PER_ELEMENT;
  if (bytes > MAX_POOLED_BYTES) return new Int32Array(length);
  const start = take(bytes);
  return new Int32Array(pool, start, length);
}

export function newDoubles(length: number): Float64Array {
  const bytes = length * Float64Array.BYTES_PER_ELEMENT;
  if (bytes > MAX_POOLED_BYTES) return new Float64Array(length);
  const start = take(bytes);
  return new Float64Array(pool, start, length);
}
