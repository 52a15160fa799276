import { isList, JsonValue, plain, type Value, ValueMap } from '../expressions/value';

/** What V8 takes for a string, a number or a list besides its content, and for a row besides its values. */
const VALUE_BYTES = 32;
const ROW_BYTES = 160;
/** No byte string has this character. */
const COMPOUND_MARK = '\u0100';

export type NamedValue = readonly [name: string, value: Value];

/** A document or a group on its way through a pipeline. */
export class Row {
  /** By the slots of their columns. */
  readonly values: (Value | undefined)[] = [];
  /** What `LOAD *` found that has no column. */
  others: NamedValue[] | undefined = undefined;

  constructor(
    /** Its place among the query's matches or among the groups, which breaks ties. */
    readonly order: number,
  ) {}

  get bytes(): number {
    let bytes = ROW_BYTES;
    for (const value of this.values) bytes += bytesOf(value);
    return this.others ? bytes + bytesOf(new ValueMap(this.others)) : bytes;
  }
}

/** Rows are pulled through the stages one at a time. */
export interface Stage {
  /** Undefined at the end. */
  next(): Row | undefined;
}

/** Roughly, on the JavaScript heap. */
export function bytesOf(value: Value | undefined): number {
  if (typeof value === 'string') return VALUE_BYTES + value.length;
  if (typeof value !== 'object' || value === null) return VALUE_BYTES;
  if (value instanceof JsonValue) return ROW_BYTES + bytesOf(value.first) + bytesOf(value.text);
  const parts = isList(value) ? value : value.entries.flat();
  return parts.reduce((sum: number, part) => sum + bytesOf(part), VALUE_BYTES);
}

export type Identity = null | number | string;

/** The same for values that count as one, as the key of a `Map`. A number is not the text of it. */
export function identityOf(value: Value): Identity {
  const content = plain(value);
  if (typeof content !== 'object' || content === null) return content;
  let identity = COMPOUND_MARK;
  for (const part of isList(content) ? content : content.entries.flat()) {
    const inner = identityOf(part);
    identity += typeof inner === 'string' ? `${inner.length}:${inner}` : `${inner};`;
  }
  return identity;
}
