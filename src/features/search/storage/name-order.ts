import { Slice } from '../../../base/bytes/slice';
import type { Names } from './names';
import { type Account, WORD_BYTES } from './slots';
import { SortedRows } from './sorted-rows';

const HEAD_WORDS = 2;
const SIGN_BIT = 1 << 31;

/** Ids in the order of their names' bytes. A row has the first eight of those, which settle most comparisons. */
export class NameOrder extends SortedRows {
  private sought = Slice.empty();

  constructor(
    account: Account,
    private readonly names: Names,
  ) {
    super(account, HEAD_WORDS + 1, HEAD_WORDS);
  }

  /** The one at the cursor. */
  get id(): number {
    return this.words[this.at + HEAD_WORDS];
  }

  add(id: number): void {
    this.aim(this.names.nameOf(id));
    this.row[HEAD_WORDS] = id;
    this.put();
  }

  delete(id: number): void {
    this.aim(this.names.nameOf(id));
    this.remove();
  }

  /** For `seek` and `advance`. */
  aim(name: Slice): void {
    this.sought = name;
    for (let word = 0, at = 0; word < HEAD_WORDS; word++) {
      let head = 0;
      for (let i = 0; i < WORD_BYTES; i++, at++)
        head = (head << 8) | (at < name.length ? name.byteAt(at) : 0);
      this.row[word] = head ^ SIGN_BIT;
    }
  }

  protected override compare(words: Int32Array, at: number): number {
    return super.compare(words, at) || this.names.nameOf(words[at + HEAD_WORDS]).compare(this.sought);
  }
}
