import type { Entry } from '../../store/entries/entry';
import type { KeyTable } from '../../store/key-table';
import type { Keyspace } from '../../store/keyspace';

/** The types that Redis counts. */
const PLURALS = new Map([
  ['string', 'strings'],
  ['list', 'lists'],
  ['set', 'sets'],
  ['zset', 'zsets'],
  ['hash', 'hashes'],
]);
const KEYS_PER_STEP = 128;
const UNITS = ['', 'K', 'M', 'G', 'T'];
const UNIT_BITS = 10;
/** Histograms of memory come after all of the others. */
const MEMORY_RANK = 256;

/** Counts sizes by the power of two that they have reached, and 0 apart. */
class SizeHistogram {
  private readonly counts: number[] = [];

  constructor(readonly name: string) {}

  add(size: number): void {
    const bin = size === 0 ? 0 : Math.floor(Math.log2(size)) + 1;
    this.counts[bin] = (this.counts[bin] ?? 0) + 1;
  }

  /** As in "0=1,512=3,1K=2". */
  toString(): string {
    const label = (bits: number): string => 2 ** (bits % UNIT_BITS) + UNITS[Math.floor(bits / UNIT_BITS)];
    return this.counts.flatMap((count, bin) => `${bin === 0 ? 0 : label(bin - 1)}=${count}`).join(',');
  }
}

/** One walk over all keys, a step at a time, that counts their values by size. Commands may run between steps. */
export class Census {
  /** By the type's code, and so sparse. Tables are not known by their database, which SWAPDB changes. */
  readonly histograms = new WeakMap<KeyTable, SizeHistogram[]>();
  private readonly waiting: KeyTable[];
  private cursor = 0;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly countsMemory: boolean,
  ) {
    this.waiting = keyspace.databases.map(({ table }) => table);
  }

  /** Returns whether there is more to do. */
  readonly step = (): boolean => {
    const { keyspace, waiting } = this;
    // A table that was flushed meanwhile is being taken apart.
    const db = keyspace.databases.find(({ table }) => table === waiting[0]);
    if (db) {
      const { table } = db;
      const histograms = this.histograms.get(table) ?? [];
      this.histograms.set(table, histograms);
      this.cursor = table.index.scan(this.cursor, KEYS_PER_STEP, (handle) => {
        const entry = table.open(handle);
        if (!keyspace.expiry.isGone(db, entry)) this.count(table, entry, histograms);
      });
    } else this.cursor = 0;
    if (this.cursor === 0) waiting.shift();
    return waiting.length > 0;
  };

  private count(table: KeyTable, entry: Entry, histograms: SizeHistogram[]): void {
    const type = table.types.of(entry);
    const plural = PLURALS.get(type.name);
    const size = plural && type.open(entry).size;
    if (typeof size !== 'number') return;
    const isString = type.name === 'string';
    const rank = isString ? 0 : type.code;
    histograms[rank] ??= new SizeHistogram(`${plural}_${isString ? 'sizes' : 'items'}`);
    histograms[rank].add(size);
    if (!this.countsMemory || isString) return;
    histograms[MEMORY_RANK + rank] ??= new SizeHistogram(`${plural}_sizes`);
    histograms[MEMORY_RANK + rank].add(table.bytesOf(entry));
  }
}
