// Finds the series of one table by a label. It holds hashes alone: for that of each label, a posting with those of the
// keys that have it. So it keeps no text and never hears of an entry that moves. The price is that two labels or two
// keys may share a hash, so what it finds are candidates, to be checked against their labels.

import { Slice } from '../../../base/bytes/slice';
import { HashIndex } from '../../../memory/hash-index';
import { type Handle, NULL } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import type { SlotVisitor } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';
import type { Roster } from '../../../store/entries/value-type';
import type { Filter, Matcher } from './filter';
import type { Label } from './labels';

/** What a posting has in the place of a handle. */
const PRESENT = 1;
/** The hash of the posting that every series with a label is in. */
const ANY_LABEL = 0;

export class LabelIndex implements Roster {
  /** The postings' roots. Undefined while there are none. */
  private directory: HashIndex | undefined;
  private dismantledUpTo = 0;

  constructor(
    private readonly storage: Storage,
    private readonly labelsOf: (entry: Entry) => readonly Label[],
  ) {}

  /** A key may be in a posting twice, so a series gets its new labels before it loses the old. */
  add(entry: Entry, labels: readonly Label[] = this.labelsOf(entry)): void {
    const keyHash = this.storage.hasher.of(entry.key);
    const done: number[] = [];
    try {
      for (const hash of this.hashesOf(labels)) {
        this.post(hash, keyHash);
        done.push(hash);
      }
    } catch (error) {
      this.withdraw(done, keyHash);
      throw error;
    }
  }

  remove(entry: Entry): void {
    this.withdraw(this.hashesOf(this.labelsOf(entry)), this.storage.hasher.of(entry.key));
  }

  /** The hashes of the keys that the filter's narrowest matcher finds; with no filter, of all that have a label. */
  candidates(filter: Filter | undefined): Set<number> {
    const sizeOf = (postings: readonly HashIndex[]): number =>
      postings.reduce((sum, { size }) => sum + size, 0);
    const choices = filter?.matchers.map((it) => this.postingsFor(it)) ?? [
      [this.postingOf(ANY_LABEL) ?? []].flat(),
    ];
    const keyHashes = new Set<number>();
    for (const posting of choices.reduce((best, it) => (sizeOf(it) < sizeOf(best) ? it : best)))
      posting.scan(0, Infinity, (_, keyHash) => keyHashes.add(keyHash), false);
    return keyHashes;
  }

  visitSlots(cursor: number, visit: SlotVisitor): number {
    const { directory } = this;
    if (!directory) return 0;
    return directory.visitSegment(cursor, visit, (root, hash) => {
      const posting = new HashIndex(this.storage.memory, root);
      for (let next = posting.visitSegment(0, visit); next !== 0; ) next = posting.visitSegment(next, visit);
      directory.replace(hash, root, posting.root);
    });
  }

  dismantle(): boolean {
    const freePosting = (root: Handle): void => free(new HashIndex(this.storage.memory, root));
    this.dismantledUpTo = this.directory?.dismantle(this.dismantledUpTo, freePosting) ?? 0;
    return this.dismantledUpTo === 0;
  }

  private hashOf(name: string, value: string): number {
    return this.storage.hasher.of(Slice.of(`${name}=${value}`));
  }

  private hashesOf(labels: readonly Label[]): Set<number> {
    const hashes = new Set(labels.map(([name, value]) => this.hashOf(name, value)));
    return labels.length > 0 ? hashes.add(ANY_LABEL) : hashes;
  }

  private postingOf(hash: number): HashIndex | undefined {
    const root = this.directory?.find(hash) ?? NULL;
    return root === NULL ? undefined : new HashIndex(this.storage.memory, root);
  }

  private postingsFor({ name, values }: Matcher): HashIndex[] {
    return [...values].flatMap((value) => this.postingOf(this.hashOf(name, value)) ?? []);
  }

  private post(hash: number, keyHash: number): void {
    this.directory ??= HashIndex.create(this.storage.memory);
    const { directory } = this;
    const posting = this.postingOf(hash) ?? this.createPosting(directory, hash);
    const { root } = posting;
    try {
      posting.insert(keyHash, PRESENT);
    } finally {
      directory.replace(hash, root, posting.root);
    }
  }

  private createPosting(directory: HashIndex, hash: number): HashIndex {
    const posting = HashIndex.create(this.storage.memory);
    try {
      directory.insert(hash, posting.root);
    } catch (error) {
      free(posting);
      throw error;
    }
    return posting;
  }

  private withdraw(hashes: Iterable<number>, keyHash: number): void {
    const { directory } = this;
    if (!directory) return;
    for (const hash of hashes) {
      const posting = this.postingOf(hash) as HashIndex;
      const { root } = posting;
      posting.remove(keyHash, PRESENT);
      if (posting.size > 0) directory.replace(hash, root, posting.root);
      else {
        directory.remove(hash, root);
        free(posting);
      }
    }
    if (directory.size > 0) return;
    free(directory);
    this.directory = undefined;
  }
}

function free(index: HashIndex): void {
  let cursor = 0;
  do cursor = index.dismantle(cursor, () => {});
  while (cursor !== 0);
}
