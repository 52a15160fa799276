import type { Slice } from '../../../base/bytes/slice';
import type { Entry } from '../../../store/entries/entry';
import type { Value } from '../expressions/value';
import type { Field } from '../schema/definition';

export const KEY_PROPERTY = '__key';
/** From this dialect on, a JSON path gives all that it finds. */
export const LISTING_DIALECT = 3;

/** A document as the store has it, less its due fields. It is good until the key is written, or the command ends. */
export interface Source {
  /**
   * What there is to index of a field: undefined if it is missing, and nothing for a JSON null. For a value of the
   * wrong kind these throw a `ReplyError`, which keeps the document out of the index.
   */
  texts(field: Field): readonly Slice[] | undefined;
  numbers(field: Field): readonly number[] | undefined;
  vectors(field: Field): readonly Slice[] | undefined;

  /** The first value at a hash's field or a JSON path, whatever the schema says of it. */
  at(path: string): Value | undefined;
  /** By the name of a field of the schema, or else by a path. */
  load(name: string, dialect: number): Value | undefined;
  /** All of a hash's fields as they are, or a JSON document under the name `$`. */
  loadAll(dialect: number, visit: (name: string, value: Value) => void): void;
  /** The value that the field sorts by. */
  sortValue(field: Field, dialect: number): Value | undefined;
}

/** How an index reads the values of one type. */
export interface SourceKind {
  readonly typeCode: number;
  open(entry: Entry): Source;
}

const MAX_REMEMBERED = 2048;

/** Keeps what is made of each path, as every document is asked for the same few. */
export function remembering<Made>(make: (path: string) => Made): (path: string) => Made {
  const made = new Map<string, Made>();
  return (path) => {
    const known = made.get(path);
    if (known !== undefined) return known;
    if (made.size === MAX_REMEMBERED) made.clear();
    const fresh = make(path);
    if (path.length <= MAX_REMEMBERED) made.set(path, fresh);
    return fresh;
  };
}
