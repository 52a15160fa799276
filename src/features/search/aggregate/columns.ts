import { ReplyError } from '../../../base/errors';
import type { Value } from '../expressions/value';
import type { NamedValue, Row } from './row';

const MAX_COLUMNS = 4096;

/** Where a column's values come from. */
export enum Origin {
  /** The index's own form of a SORTABLE field. */
  Index,
  Document,
  /** The query or a step, whose values no LOAD replaces. */
  Pipeline,
}

/** Takes a row's `order`. */
export type Reader = (order: number) => Value | undefined;

export interface Column {
  readonly name: string;
  readonly slot: number;
  origin: Origin;
  /** It is needed on the way, and not shown. */
  isHidden: boolean;
  /** For a value of the document. */
  read: Reader | undefined;
}

/** The properties that rows have between one GROUPBY and the next, in the order in which replies list them. */
export class Columns {
  private readonly byName = new Map<string, Column>();
  private slots = 0;

  get all(): Column[] {
    return [...this.byName.values()];
  }

  find(name: string): Column | undefined {
    return this.byName.get(name);
  }

  /** A column of that name keeps its place. */
  define(name: string, origin: Origin, isHidden = false, read?: Reader): Column {
    const column = this.byName.get(name) ?? { name, slot: this.addSlot(), origin, isHidden, read };
    this.byName.set(name, Object.assign(column, { origin, isHidden, read }));
    return column;
  }

  /** For a name that must be new. */
  add(name: string): Column {
    if (this.byName.has(name)) throw new ReplyError(`Property \`${name}\` specified more than once`);
    return this.define(name, Origin.Pipeline);
  }

  /** For a value that has no name. */
  addSlot(): number {
    if (this.slots === MAX_COLUMNS) throw new ReplyError(`Cannot have more than ${MAX_COLUMNS} properties`);
    return this.slots++;
  }

  /** What the row shows. */
  entriesOf({ values, others }: Row): NamedValue[] {
    const entries: NamedValue[] = [];
    for (const { name, slot, isHidden } of this.byName.values()) {
      const value = values[slot];
      if (value !== undefined && !isHidden) entries.push([name, value]);
    }
    return others ? entries.concat(others) : entries;
  }
}
