// An inverted index: that of all TEXT fields together, or that of one TAG field.
//
// Each term has its postings, in the order of the documents' ids. Each document has a record of its terms, in the order
// of the text, which gives their positions and says what to take out when the document changes. So postings hold
// exactly the documents that are there, counts are exact, and nothing waits for a collector.

import type { Slice } from '../../../base/bytes/slice';
import type { Hasher } from '../../../memory/hasher';
import { NULL } from '../../../memory/memory';
import { ALL_FIELDS, type FieldMask, isInMask } from '../schema/definition';
import { newInts } from '../storage/arrays';
import type { Column } from '../storage/column';
import { type Docs, gallop } from '../storage/doc-lists';
import type { Ids } from '../storage/ids';
import { IntList } from '../storage/int-list';
import { NameOrder } from '../storage/name-order';
import { Names, NO_ID } from '../storage/names';
import { type Account, type SlotMap, type SlotWalk, WORD_BYTES, wordOf } from '../storage/slots';
import { SortedRows } from '../storage/sorted-rows';
import type { TermPattern } from '../text/patterns';

/** A term's row. */
enum Term {
  Postings,
  Count,
  /** Its reasons to stay besides its postings. */
  Holds,
  /** Its `Link`, or the id of its stem plus one. */
  Link,
  /** While a record is drafted, what its posting will say. */
  Tally,
  Width,
}

export enum Link {
  Unknown = 0,
  OwnStem = -1,
  StopWord = -2,
  /** A stem, a sound or a group of synonyms, which no pattern finds. */
  Derived = -3,
}

/** An item of a record is one of these, below a number. */
enum Item {
  /** A term at the next position. */
  Word,
  /** A term at the same position. */
  Also,
  /** The `textId` of what follows. */
  Field,
  /** So many positions are left out. */
  Gap,
}

const ITEM_BITS = 2;
const ITEM_MASK = (1 << ITEM_BITS) - 1;

/** A posting is a document and a tally: a frequency, above a bit for each field. The later fields share the last bit. */
const FIELD_BITS = 12;
const SHARED_BIT = FIELD_BITS - 1;
const MAX_FREQUENCY = (1 << (31 - FIELD_BITS)) - 1;

export interface Postings {
  readonly docs: Docs;
  /** At least one for each document. */
  readonly frequencies: Int32Array;
}

export class Terms {
  /** Of the draft. */
  maxFrequency = 0;
  postingCount = 0;
  /** Of all the records together. */
  itemCount = 0;
  /** The terms that are in any document, and not derived. */
  wordCount = 0;
  private readonly names: Names;
  private readonly order: NameOrder;
  private readonly rows: Column;
  private readonly postings: SortedRows;
  /** By document: the number of items, and the items. */
  private readonly records: Column;
  private readonly draft = new IntList();
  private readonly drafted = new IntList();
  private readonly roots = new IntList();
  private fieldBit = 1;

  constructor(
    private readonly account: Account,
    hasher: Hasher,
    docs: Ids,
  ) {
    this.names = new Names(account, hasher);
    this.order = new NameOrder(account, this.names);
    this.rows = this.names.ids.addColumn(account, Term.Width);
    this.postings = new SortedRows(account, 2, 1);
    this.records = docs.addColumn(account, 1, 0);
  }

  get indexBytes(): number {
    return this.names.indexBytes;
  }

  /** NO_ID if no document has it. */
  find(term: Slice): number {
    const id = this.names.find(term);
    return id === NO_ID || this.countOf(id) === 0 ? NO_ID : id;
  }

  nameOf(id: number): Slice {
    return this.names.nameOf(id);
  }

  /** How many documents have it. */
  countOf(id: number): number {
    return this.rows.get(id, Term.Count);
  }

  /** The term's id, which is new if need be. A new one must be noted or held at once. */
  intern(term: Slice, link: Link = Link.Unknown): number {
    const found = this.names.find(term);
    if (found !== NO_ID) return found;
    const id = this.names.add(term);
    try {
      this.rows.set(id, Term.Link, link);
      if (link >= Link.OwnStem) this.order.add(id);
    } catch (error) {
      this.names.delete(id);
      throw error;
    }
    return id;
  }

  hold(id: number): void {
    this.change(id, Term.Holds, 1);
  }

  /** A `Link`, or the id of the stem plus one. */
  linkOf(id: number): number {
    return this.rows.get(id, Term.Link);
  }

  /** Remembers a word's stem, which is slow to work out, for as long as the word is here. */
  linkToStem(id: number, stem: number): void {
    this.rows.set(id, Term.Link, stem === NO_ID ? Link.OwnStem : stem + 1);
    if (stem !== NO_ID) this.hold(stem);
  }

  /** Gives the document the terms that `write` notes, in place of those that it had. If that throws, it has none. */
  replace(doc: number, write: () => void): void {
    this.maxFrequency = 0;
    try {
      write();
      if (!this.isDraftStored(doc)) this.storeDraft(doc);
    } catch (error) {
      for (const id of this.drafted.view()) this.withdraw(id, doc);
      this.endDraft();
      this.remove(doc);
      throw error;
    }
    this.endDraft();
  }

  noteField(textId: number): void {
    this.fieldBit = 1 << Math.min(textId, SHARED_BIT);
    this.draft.push((textId << ITEM_BITS) | Item.Field);
  }

  noteGap(positions: number): void {
    this.draft.push((positions << ITEM_BITS) | Item.Gap);
  }

  noteWord(id: number, frequency: number): void {
    this.note(id, Item.Word, frequency);
  }

  /** For a term that stands for the last word. */
  noteAlso(id: number, frequency: number): void {
    this.note(id, Item.Also, frequency);
  }

  /** Takes the document out of the postings of all its terms but those of the draft. */
  remove(doc: number): void {
    const record = this.records.get(doc, 0);
    if (record === NULL) return;
    const words = this.account.memory.words(record);
    const count = words[wordOf(record)];
    for (let at = wordOf(record) + 1, end = at + count; at < end; at++) {
      const id = words[at] >>> ITEM_BITS;
      if ((words[at] & ITEM_MASK) <= Item.Also && this.rows.get(id, Term.Tally) === 0) this.withdraw(id, doc);
    }
    this.itemCount -= count;
    this.records.clear(doc);
  }

  /** The documents that have the term in any of the fields, out of `within` if that is given. */
  read(id: number, fields: FieldMask, within: Docs | undefined): Postings {
    const room = Math.min(this.countOf(id), within?.length ?? Infinity);
    const docs = newInts(room);
    const tallies = newInts(room);
    this.postings.root = this.rows.get(id, Term.Postings);
    let count = within ? this.readWithin(within, docs, tallies) : this.readAll(docs, tallies);
    if (fields !== ALL_FIELDS) count = this.keepInFields(id, fields, docs, tallies, count);
    for (let i = 0; i < count; i++) tallies[i] >>>= FIELD_BITS;
    return { docs: count === room ? docs : docs.subarray(0, count), frequencies: tallies };
  }

  /** Whether any document with the term passes the test. */
  someDoc(id: number, test: (doc: number) => boolean): boolean {
    const { postings } = this;
    postings.root = this.rows.get(id, Term.Postings);
    for (let isOn = postings.first(); isOn; isOn = postings.next())
      if (test(postings.words[postings.at])) return true;
    return false;
  }

  /** Where the document has any of the terms, each in its fields. Positions count from 1, through all the fields. */
  positionsOf(doc: number, sought: ReadonlyMap<number, FieldMask>): number[] {
    const positions: number[] = [];
    const record = this.records.get(doc, 0);
    if (record === NULL || sought.size === 0) return positions;
    const words = this.account.memory.words(record);
    const sole = sought.size === 1 ? (sought.keys().next().value as number) : NO_ID;
    for (let at = wordOf(record) + 1, end = at + words[at - 1], position = 0, textId = 0; at < end; at++) {
      const item = words[at] & ITEM_MASK;
      const number = words[at] >>> ITEM_BITS;
      if (item === Item.Field) textId = number;
      else if (item === Item.Gap) position += number;
      else {
        if (item === Item.Word) position++;
        const fields = sole === NO_ID || sole === number ? sought.get(number) : undefined;
        if (fields !== undefined && isInMask(textId, fields) && positions.at(-1) !== position)
          positions.push(position);
      }
    }
    return positions;
  }

  /** The words that fit the pattern, in order. `onStep` is called for each that is looked at. */
  *matching(pattern: TermPattern, onStep: () => void): Generator<number> {
    const { order } = this;
    const { prefix } = pattern;
    order.aim(prefix);
    for (let isOn = order.seek(); isOn; ) {
      onStep();
      const { id } = order;
      const name = this.nameOf(id);
      if (name.length < prefix.length || !prefix.equalsAt(name.block, name.start, prefix.length)) return;
      const isMatch = pattern.test(name);
      if (isMatch && this.countOf(id) > 0) yield id;
      isOn = order.next();
      const leap = isOn && !isMatch && pattern.leapFrom?.(name);
      if (!leap) continue;
      order.aim(leap);
      isOn = order.advance();
    }
  }

  *walk(map: SlotMap): SlotWalk {
    const { postings, rows } = this;
    for (let id = 0; id < this.names.ids.end; id++) {
      for (let cursor = 0; rows.get(id, Term.Postings) !== NULL; ) {
        postings.root = rows.get(id, Term.Postings);
        cursor = postings.visitSlots(cursor, map);
        rows.set(id, Term.Postings, postings.root);
        yield;
        if (cursor === 0) break;
      }
    }
    yield* this.order.walk(map);
    yield* this.names.walk(map);
  }

  private note(id: number, item: Item, frequency: number): void {
    const tally = this.rows.get(id, Term.Tally);
    const total = Math.min(MAX_FREQUENCY, (tally >>> FIELD_BITS) + frequency);
    if (tally === 0) this.drafted.push(id);
    this.rows.set(id, Term.Tally, (total << FIELD_BITS) | (tally & ((1 << FIELD_BITS) - 1)) | this.fieldBit);
    this.maxFrequency = Math.max(this.maxFrequency, total);
    this.draft.push((id << ITEM_BITS) | item);
  }

  private isDraftStored(doc: number): boolean {
    const { items, length } = this.draft;
    const record = this.records.get(doc, 0);
    if (record === NULL) return length === 0;
    const words = this.account.memory.words(record);
    const start = wordOf(record) + 1;
    if (words[start - 1] !== length) return false;
    for (let i = 0; i < length; i++) if (words[start + i] !== items[i]) return false;
    return true;
  }

  private storeDraft(doc: number): void {
    const { postings, rows, drafted } = this;
    this.touchPostings();
    for (let i = 0; i < drafted.length; i++) {
      const id = drafted.items[i];
      postings.root = rows.get(id, Term.Postings);
      postings.row[0] = doc;
      postings.row[1] = rows.get(id, Term.Tally);
      try {
        if (postings.put()) this.count(id, 1);
      } finally {
        rows.set(id, Term.Postings, postings.root);
      }
    }
    this.remove(doc);
    const { items, length } = this.draft;
    if (length === 0) return;
    this.records.reserve(doc);
    const record = this.account.allocate((1 + length) * WORD_BYTES);
    const words = this.account.memory.words(record);
    const start = wordOf(record) + 1;
    words[start - 1] = length;
    for (let i = 0; i < length; i++) words[start + i] = items[i];
    this.records.set(doc, 0, record);
    this.itemCount += length;
  }

  /** Most of the time of a write is spent waiting for these, unless they are asked for together. */
  private touchPostings(): void {
    const { drafted, roots } = this;
    for (let i = 0; i < drafted.length; i++) {
      const root = this.rows.get(drafted.items[i], Term.Postings);
      if (root !== NULL) roots.push(root);
    }
    this.postings.touchEnds(roots.items, roots.length);
    roots.clear();
  }

  private endDraft(): void {
    const { drafted } = this;
    for (let i = 0; i < drafted.length; i++) {
      if (this.names.ids.has(drafted.items[i])) this.rows.set(drafted.items[i], Term.Tally, 0);
    }
    drafted.clear();
    this.draft.clear();
  }

  /** The term may have gone already, since a record can have it more than once. */
  private withdraw(id: number, doc: number): void {
    const { postings, rows } = this;
    if (!this.names.ids.has(id)) return;
    postings.root = rows.get(id, Term.Postings);
    postings.row[0] = doc;
    if (postings.remove()) {
      rows.set(id, Term.Postings, postings.root);
      this.count(id, -1);
    }
    this.dropIfUnused(id);
  }

  private dropIfUnused(id: number): void {
    if (this.countOf(id) > 0 || this.rows.get(id, Term.Holds) > 0) return;
    const link = this.linkOf(id);
    if (link >= Link.OwnStem) this.order.delete(id);
    this.names.delete(id);
    if (link <= 0) return;
    this.change(link - 1, Term.Holds, -1);
    this.dropIfUnused(link - 1);
  }

  private count(id: number, change: 1 | -1): void {
    const isFirstOrLast = this.change(id, Term.Count, change) === (change > 0 ? 1 : 0);
    if (isFirstOrLast && this.linkOf(id) !== Link.Derived) this.wordCount += change;
    this.postingCount += change;
  }

  private change(id: number, word: Term, change: number): number {
    const value = this.rows.get(id, word) + change;
    this.rows.set(id, word, value);
    return value;
  }

  private readAll(docs: Docs, tallies: Int32Array): number {
    const { postings } = this;
    let count = 0;
    for (let isOn = postings.first(); isOn; isOn = postings.nextLeaf()) {
      const { words, end } = postings;
      for (let { at } = postings; at < end; at += 2) {
        docs[count] = words[at];
        tallies[count++] = words[at + 1];
      }
    }
    return count;
  }

  /** Each side leaps to the other's next document, so the cost follows the shorter. */
  private readWithin(within: Docs, docs: Docs, tallies: Int32Array): number {
    const { postings } = this;
    let count = 0;
    if (!postings.first()) return 0;
    for (let i = 0; i < within.length; ) {
      postings.row[0] = within[i];
      if (!postings.advance()) break;
      const doc = postings.words[postings.at];
      if (doc !== within[i]) i = gallop(within, i + 1, doc);
      else {
        docs[count] = within[i++];
        tallies[count++] = postings.words[postings.at + 1];
      }
    }
    return count;
  }

  private keepInFields(
    id: number,
    fields: FieldMask,
    docs: Docs,
    tallies: Int32Array,
    count: number,
  ): number {
    const sure = Number(BigInt.asUintN(SHARED_BIT, fields));
    const doubtful = fields >> BigInt(SHARED_BIT) === 0n ? 0 : 1 << SHARED_BIT;
    const sought = new Map([[id, fields]]);
    let kept = 0;
    for (let i = 0; i < count; i++) {
      if (tallies[i] & sure || (tallies[i] & doubtful && this.positionsOf(docs[i], sought).length > 0)) {
        docs[kept] = docs[i];
        tallies[kept++] = tallies[i];
      }
    }
    return kept;
  }
}
