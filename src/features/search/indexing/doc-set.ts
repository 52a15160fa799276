import type { Docs } from '../storage/doc-lists';
import type { Account } from '../storage/slots';
import { SortedRows } from '../storage/sorted-rows';

/** The documents that lack a field with INDEXMISSING. */
export class DocSet extends SortedRows {
  size = 0;

  constructor(account: Account) {
    super(account, 1, 1);
  }

  toggle(doc: number, isMember: boolean): void {
    this.row[0] = doc;
    if (isMember ? this.put() : this.remove()) this.size += isMember ? 1 : -1;
  }

  has(doc: number): boolean {
    this.row[0] = doc;
    return this.seek() && this.words[this.at] === doc;
  }

  list(): Docs {
    const docs = new Int32Array(this.size);
    for (let isOn = this.first(), count = 0; isOn; isOn = this.nextLeaf()) {
      docs.set(this.words.subarray(this.at, this.end), count);
      count += this.end - this.at;
    }
    return docs;
  }
}
