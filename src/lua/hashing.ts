import type { Value } from './values';

const IDENTITY = Symbol('identity');
/** Scratch space for reading a double's bits. */
const DOUBLE = new DataView(new ArrayBuffer(8));

/** Only ever counts up, and shows nowhere but in addresses, so servers can share it. */
let lastIdentity = 0;

/** Stands in for the address of a table, function or thread. */
export function identityOf(value: object): number {
  const holder = value as { [IDENTITY]?: number };
  holder[IDENTITY] ??= ++lastIdentity;
  return holder[IDENTITY];
}

/** The node that Lua 5.1 gives a key, among a power of two of them. */
export function hashOf(key: Value, nodeCount: number): number {
  const mask = nodeCount - 1;
  if (mask === 0) return 0;
  if (typeof key === 'string') {
    let hash = key.length;
    for (let i = key.length - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + key.charCodeAt(i);
    return hash & mask;
  }
  if (typeof key === 'boolean') return Number(key);
  if (typeof key !== 'number') return (identityOf(key as object) % mask) | 0;
  if (key === 0) return 0;
  DOUBLE.setFloat64(0, key);
  return (((DOUBLE.getInt32(0) + DOUBLE.getInt32(4)) >>> 0) % mask) | 0;
}
