import { plain, toText } from '../expressions/value';
import type { Field } from '../schema/definition';
import type { Column } from '../storage/column';
import type { Ids } from '../storage/ids';
import type { Account } from '../storage/slots';
import type { Source } from './source';

/** As many as a double holds exactly, with a number for "no value" besides. */
const HEAD_BYTES = 6;

/** A SORTABLE field of text: the start of each value, as a number. Only where two are equal are the documents read. */
export class SortHeads {
  private readonly heads: Column;

  constructor(
    private readonly field: Field,
    account: Account,
    docs: Ids,
  ) {
    this.heads = docs.addColumn(account, 2);
  }

  set(doc: number, source: Source): void {
    const value = source.sortValue(this.field, 1);
    const text = value === undefined ? '' : toText(plain(value));
    let head = 0;
    for (let i = 0; i < HEAD_BYTES; i++) head = head * 256 + (i < text.length ? text.charCodeAt(i) : 0);
    this.heads.setDouble(doc, 0, value === undefined ? 0 : head + 1);
  }

  /** NaN if the document has no value. */
  firstOf(doc: number): number {
    return this.heads.getDouble(doc, 0) || NaN;
  }
}
