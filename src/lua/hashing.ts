/** Scratch space for reading a double's bits. */
const DOUBLE = new DataView(new ArrayBuffer(8));

/** Numbers that stand in for the addresses of tables, functions and threads. */
export class Identities {
  private readonly numbers = new WeakMap<object, number>();
  private count = 0;

  of(value: object): number {
    if (!this.numbers.has(value)) this.numbers.set(value, ++this.count);
    return this.numbers.get(value) as number;
  }
}

/** The node that Lua 5.1 gives a key, among a power of two of them. */
export function hashOf(key: string | number | boolean, nodeCount: number): number {
  const mask = nodeCount - 1;
  if (mask === 0) return 0;
  if (typeof key === 'string') {
    let hash = key.length;
    for (let i = key.length - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + key.charCodeAt(i);
    return hash & mask;
  }
  if (typeof key === 'boolean') return Number(key);
  if (key === 0) return 0;
  DOUBLE.setFloat64(0, key);
  return (((DOUBLE.getInt32(0) + DOUBLE.getInt32(4)) >>> 0) % mask) | 0;
}
