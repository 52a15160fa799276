import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { Entry, NO_OWNER } from '../../../store/entries/entry';
import { discard } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';
import { SUGGESTIONS_BYTES, Suggestions } from '../suggestions/suggestions';
import { SUGGESTIONS } from '../suggestions/type';

/** Only the names are on the JavaScript heap. */
export const MAX_DICTIONARIES = 16_384;
export const MAX_NAME_BYTES = 1024;

/** By name, the terms of each dictionary. Text is in byte strings. */
export type Wordlists = ReadonlyMap<string, readonly string[]>;

/** The spell check's lists of terms. Each is kept as suggestions are, in an entry that no key refers to. */
export class Dictionaries {
  /** Those of a snapshot whose keys are about to be installed. */
  incoming: Wordlists = new Map();

  private readonly byName = new Map<string, Suggestions>();

  constructor(private readonly storage: Storage) {}

  /** In the order of their bytes. Undefined if there is no such dictionary. */
  words(name: string): string[] | undefined {
    const terms = this.byName.get(name);
    return terms && Array.from(terms, ({ text }) => text.toString()).sort();
  }

  copy(): Wordlists {
    return new Map(Array.from(this.byName.keys(), (name) => [name, this.words(name) ?? []]));
  }

  /** Returns how many were new. */
  add(name: string, words: readonly Slice[]): number {
    const terms = this.byName.get(name) ?? this.create(name);
    const before = terms.count;
    try {
      for (const word of words) terms.put(word, 1);
      return terms.count - before;
    } finally {
      if (terms.isSpent) this.drop(name, terms);
    }
  }

  /** Returns how many there were. */
  delete(name: string, words: readonly Slice[]): number {
    const terms = this.byName.get(name);
    if (!terms) return 0;
    const deleted = words.filter((word) => terms.remove(word)).length;
    if (terms.isSpent) this.drop(name, terms);
    return deleted;
  }

  /** Deletes all, and takes in those that are `incoming`. */
  flush(): void {
    const lists = this.incoming;
    this.incoming = new Map();
    for (const [name, terms] of this.byName) this.drop(name, terms);
    for (const [name, words] of lists) for (const word of words) this.add(name, [Slice.of(word)]);
  }

  private create(name: string): Suggestions {
    if (name.length > MAX_NAME_BYTES)
      throw new ReplyError(`A dictionary's name may have ${MAX_NAME_BYTES} bytes`);
    if (this.byName.size >= MAX_DICTIONARIES)
      throw new ReplyError(`There may be ${MAX_DICTIONARIES} dictionaries`);
    const entry = Entry.allocatePart(this.storage, NO_OWNER, SUGGESTIONS_BYTES);
    entry.block.bytes.fill(0, entry.valueStart, entry.valueEnd);
    const terms = new Suggestions(entry);
    this.byName.set(name, terms);
    return terms;
  }

  private drop(name: string, { entry }: Suggestions): void {
    this.byName.delete(name);
    discard(this.storage, entry.handle, SUGGESTIONS);
  }
}
