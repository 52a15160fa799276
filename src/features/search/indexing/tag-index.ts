import { Slice } from '../../../base/bytes/slice';
import type { Storage } from '../../../store/entries/storage';
import type { Field } from '../schema/definition';
import type { Ids } from '../storage/ids';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';
import { isSpace, lowerCase } from '../text/letters';
import type { FieldIndex } from './field-index';
import type { Source } from './source';
import { Terms } from './terms';

/** Of a tag that is cut out of a list, the rest is left out. */
const MAX_TAG_BYTES = 4096;
const UPPER_A = 0x41;
const UPPER_Z = 0x5a;
const NOT_ASCII = 0x80;

function mayHaveCapitals(tag: Slice): boolean {
  for (let i = 0; i < tag.length; i++) {
    const byte = tag.byteAt(i);
    if (byte >= NOT_ASCII || (byte >= UPPER_A && byte <= UPPER_Z)) return true;
  }
  return false;
}

export class TagIndex implements FieldIndex {
  readonly account: Account;
  readonly terms: Terms;

  constructor(
    private readonly field: Field,
    storage: Storage,
    docs: Ids,
  ) {
    this.account = new Account(storage.memory);
    this.terms = new Terms(this.account, storage.hasher, docs);
  }

  set(doc: number, source: Source): boolean {
    const texts = source.texts(this.field);
    this.terms.replace(doc, () => {
      if (!texts || !this.field.isIndexed) return;
      for (const text of texts) {
        if (this.field.separator === '') this.note(text);
        else this.split(text);
      }
    });
    return texts !== undefined;
  }

  remove(doc: number): void {
    this.terms.remove(doc);
  }

  walk(map: SlotMap): SlotWalk {
    return this.terms.walk(map);
  }

  private split(text: Slice): void {
    const separator = this.field.separator.charCodeAt(0);
    for (let next = 0; next <= text.length; next++) {
      let start = next;
      while (next < text.length && text.byteAt(next) !== separator) next++;
      let end = next;
      while (start < end && isSpace(text.byteAt(start))) start++;
      while (start < end && isSpace(text.byteAt(end - 1))) end--;
      this.note(text.part(start, Math.min(end - start, MAX_TAG_BYTES)));
    }
  }

  private note(tag: Slice): void {
    if (tag.length === 0 && !this.field.indexesEmpty) return;
    const isKept = this.field.isCaseSensitive || !mayHaveCapitals(tag);
    this.terms.noteWord(this.terms.intern(isKept ? tag : Slice.of(lowerCase(tag.toString()))), 1);
  }
}
