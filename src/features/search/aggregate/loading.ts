import { JsonValue, toNumber, type Value } from '../expressions/value';
import type { NumberIndex } from '../indexing/number-index';
import { type Field, FieldType } from '../schema/definition';
import { type Column, type Columns, Origin, type Reader } from './columns';
import type { Feed } from './feed';
import type { Meter } from './meter';
import { bytesOf, type NamedValue, type Row } from './row';

/** Further fields come in the order of their own document. */
const MAX_RANKED_FIELDS = 1024;

/** What a stage does to each row. */
export type Load = (row: Row) => void;

/** Gives columns the values of documents, for the steps before the first GROUPBY. */
export class Loading {
  /** After `LOAD *` of hashes, steps may use any field of the schema. */
  private hasAll = false;
  /** By name, the order in which `LOAD *` first met each field. */
  private readonly ranks = new Map<string, number>();

  constructor(
    private readonly feed: Feed,
    private readonly columns: Columns,
    private readonly meter: Meter,
    private readonly dialect: number,
    /** Whether JSON will be expanded after this command, when its nodes may be gone. */
    private readonly expandsLater: boolean,
  ) {}

  /** A field of the schema that needs no LOAD. */
  available(name: string, isHidden: boolean): Column | undefined {
    const field = this.feed.index.field(name);
    if (!field || !(field.isSortable || this.hasAll)) return undefined;
    const read = this.hasAll ? this.verbatimReader(field) : this.sortableReader(field);
    const column = this.columns.define(name, this.hasAll ? Origin.Document : Origin.Index, isHidden, read);
    this.feed.addSortable(column.slot, read);
    return column;
  }

  /** Undefined if the column has its values already. */
  field(name: string, path: string, isHidden: boolean): Load | undefined {
    if ((this.columns.find(name)?.origin ?? Origin.Index) !== Origin.Index) return undefined;
    const { feed, dialect } = this;
    const read =
      this.numberReader(feed.index.field(path)) ??
      ((order) => this.kept(feed.sourceAt(order).load(path, dialect)));
    const { slot } = this.columns.define(name, Origin.Document, isHidden, read);
    return (row) => {
      row.values[slot] = read(row.order);
    };
  }

  all(): Load {
    const { feed, columns, dialect } = this;
    this.hasAll = !feed.index.definition.isJson;
    return (row) => {
      const others: NamedValue[] = [];
      feed.sourceAt(row.order).loadAll(dialect, (name, value) => {
        const column = columns.find(name);
        this.meter.pass(bytesOf(name));
        if (!column) others.push([name, this.kept(value)]);
        else if (column.origin !== Origin.Pipeline)
          row.values[column.slot] = withNumber(this.kept(value), feed.index.field(name));
      });
      for (const [name] of others) this.rank(name);
      row.others = others.sort(([one], [other]) => this.rank(one) - this.rank(other));
    };
  }

  /** For a stage that holds rows, with the columns that there are so far; see `Sorter`. */
  review(): (row: Row) => boolean {
    const { feed } = this;
    const loaded = this.columns.all.flatMap(({ slot, read }) => (read ? { slot, read } : []));
    return (row) => {
      if (!feed.isResumed) return true;
      if (!feed.has(row.order)) return false;
      for (const { slot, read } of loaded) if (read(row.order) === undefined) row.values[slot] = undefined;
      row.others = row.others?.filter(([name]) => feed.sourceAt(row.order).at(name) !== undefined);
      return true;
    };
  }

  private rank(name: string): number {
    const { ranks } = this;
    if (!ranks.has(name) && ranks.size < MAX_RANKED_FIELDS) {
      this.meter.hold(2 * bytesOf(name));
      ranks.set(name, ranks.size);
    }
    return ranks.get(name) ?? MAX_RANKED_FIELDS;
  }

  private sortableReader(field: Field): Reader {
    const { feed, dialect } = this;
    return this.numberReader(field) ?? ((order) => this.kept(feed.sourceAt(order).sortValue(field, dialect)));
  }

  private verbatimReader(field: Field): Reader {
    return (order) => withNumber(this.kept(this.feed.sourceAt(order).at(field.path)), field);
  }

  /** The index has a hash's numbers, which saves finding the key. */
  private numberReader(field: Field | undefined): Reader | undefined {
    const { feed } = this;
    if (field?.type !== FieldType.Numeric || feed.index.definition.isJson) return undefined;
    const numbers = feed.index.contents.partOf(field).index as NumberIndex;
    return (order) => {
      const number = numbers.firstOf(feed.docAt(order));
      return Number.isNaN(number) ? undefined : number;
    };
  }

  private kept<Loaded extends Value | undefined>(value: Loaded): Loaded | JsonValue {
    this.meter.pass(bytesOf(value));
    if (!this.expandsLater || !(value instanceof JsonValue)) return value;
    const expanded = value.expand();
    return new JsonValue(value.first, value.text, () => expanded);
  }
}

/** `LOAD *` shows a NUMERIC field as it was written. Steps still see its number, where Redis's see text. */
function withNumber<Loaded extends Value | undefined>(
  value: Loaded,
  field: Field | undefined,
): Loaded | JsonValue {
  if (typeof value !== 'string' || field?.type !== FieldType.Numeric) return value;
  return new JsonValue(toNumber(value) ?? value, value, () => value);
}
