/** What the heap holds for a key besides its name, and for each of its readers. */
const KEY_BYTES = 96;
const READER_BYTES = 96;

/** Which clients may have each key in their cache. As in Redis, a key's name stands for it in all databases. */
export class ReadTable {
  /** Pairs of key and client. */
  items = 0;
  private nameBytes = 0;
  /** Most keys have one reader, and then need no Set. */
  private readonly readers = new Map<string, number | Set<number>>();

  get size(): number {
    return this.readers.size;
  }

  get heapBytes(): number {
    return this.nameBytes + this.size * KEY_BYTES + (this.items - this.size) * READER_BYTES;
  }

  /** The one that has been here longest comes first. */
  keys(): Iterable<string> {
    return this.readers.keys();
  }

  add(key: string, clientId: number): void {
    const known = this.readers.get(key);
    if (typeof known === 'object' ? known.has(clientId) : known === clientId) return;
    this.items++;
    if (known === undefined) this.nameBytes += key.length;
    if (typeof known === 'object') known.add(clientId);
    else this.readers.set(key, known === undefined ? clientId : new Set([known, clientId]));
  }

  /** Forgets the key, and returns the ids of its readers. */
  take(key: string): number[] {
    const known = this.readers.get(key);
    if (known === undefined) return [];
    this.readers.delete(key);
    this.nameBytes -= key.length;
    const ids = typeof known === 'number' ? [known] : [...known];
    this.items -= ids.length;
    return ids;
  }

  clear(): void {
    this.readers.clear();
    this.items = 0;
    this.nameBytes = 0;
  }
}
