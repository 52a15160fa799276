import type { Fields } from '../../engine/modules/declaration';
import type { Entry } from '../../store/entries/entry';
import type { KeyTable } from '../../store/key-table';
import type { Keyspace } from '../../store/keyspace';

/** The types that Redis counts, in its order, and the names of their histograms by size and by memory. */
const KINDS = new Map<string, readonly [bySize: string, byMemory?: string]>([
  ['string', ['distrib_strings_sizes']],
  ['list', ['distrib_lists_items', 'distrib_lists_sizes']],
  ['set', ['distrib_sets_items', 'distrib_sets_sizes']],
  ['zset', ['distrib_zsets_items', 'distrib_zsets_sizes']],
  ['hash', ['distrib_hashes_items', 'distrib_hashes_sizes']],
  ['stream', ['distrib_streams_items', 'distrib_streams_sizes']],
]);
const KEYS_PER_STEP = 128;
const UNITS = ['', 'K', 'M', 'G', 'T'];
const UNIT_BITS = 10;

export type Section = 'keysizes' | 'streams';

export interface Scope {
  readonly countsMemory: boolean;
  readonly countsGroups: boolean;
}

/** Each histogram counts sizes by the power of two that they have reached, and 0 apart. */
class Histograms {
  /** By name. The bins are sparse. */
  readonly counts = new Map<string, number[]>();

  readonly add = (name: string, size: number): void => {
    const bins = this.counts.get(name) ?? [];
    const bin = size === 0 ? 0 : Math.floor(Math.log2(size)) + 1;
    if (bins.length === 0) this.counts.set(name, bins);
    bins[bin] = (bins[bin] ?? 0) + 1;
  };
}

/** As in "0=1,512=3,1K=2". */
function formatBins(bins: readonly number[]): string {
  const label = (bits: number): string => 2 ** (bits % UNIT_BITS) + UNITS[Math.floor(bits / UNIT_BITS)];
  return bins.flatMap((count, bin) => `${bin === 0 ? 0 : label(bin - 1)}=${count}`).join(',');
}

/** One walk over all keys, a step at a time, that counts their values by size. Commands may run between steps. */
export class Census {
  /** Tables are not known by their database, which SWAPDB changes. */
  private readonly byTable = new WeakMap<KeyTable, Record<Section, Histograms>>();
  private readonly waiting: KeyTable[];
  private cursor = 0;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly scope: Scope,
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
      const sections = this.byTable.get(table) ?? { keysizes: new Histograms(), streams: new Histograms() };
      this.byTable.set(table, sections);
      this.cursor = table.index.scan(this.cursor, KEYS_PER_STEP, (handle) => {
        const entry = table.open(handle);
        if (!keyspace.expiry.isGone(db, entry)) this.count(table, entry, sections);
      });
    } else this.cursor = 0;
    if (this.cursor === 0) waiting.shift();
    return waiting.length > 0;
  };

  fieldsOf(section: Section): Fields {
    const order = [0, 1].flatMap((i) => Array.from(KINDS.values(), (names) => names[i]));
    const fields = this.keyspace.databases.flatMap(({ id, table }) =>
      [...(this.byTable.get(table)?.[section].counts ?? [])]
        .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
        .map(([name, bins]) => [`db${id}_${name}`, formatBins(bins)]),
    );
    return Object.fromEntries(fields);
  }

  private count(table: KeyTable, entry: Entry, { keysizes, streams }: Record<Section, Histograms>): void {
    const type = table.types.of(entry);
    const names = KINDS.get(type.name);
    if (!names) return;
    const value = type.open(entry);
    keysizes.add(names[0], value.size ?? 0);
    if (this.scope.countsMemory && names[1]) keysizes.add(names[1], table.bytesOf(entry));
    if (this.scope.countsGroups) value.measureParts?.(streams.add);
  }
}
