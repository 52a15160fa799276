import type { Slice } from '../../../base/bytes/slice';
import type { Storage } from '../../../store/entries/storage';
import type { Column } from '../storage/column';
import type { Docs } from '../storage/doc-lists';
import type { Ids } from '../storage/ids';
import { Names } from '../storage/names';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';

enum Weights {
  /** A double. */
  Score = 0,
  MaxFrequency = 2,
  Width = 3,
}

const DOUBLE_WORDS = 2;
const MAX_LENGTH = 2 ** 31 - 1;

/** The keys that an index holds. Each has an id, which it keeps while it is rewritten, and which is used again after. */
export class Documents {
  readonly account: Account;
  readonly ids: Ids;
  totalLength = 0;
  /** Counts the writes. */
  lastSequence = 0;
  /** Whether any has ever had a score other than 1. */
  hasScores = false;
  /** Whether the order of the ids is that of the writes, as it is until an older document is written again. */
  isInWriteOrder = true;
  private lastWritten = 0;
  private readonly keys: Names;
  /** Queries read these for every match, so each is as dense as can be. */
  private readonly sequences: Column;
  private readonly deadlines: Column;
  private readonly lengths: Column;
  private readonly weights: Column;

  constructor(storage: Storage) {
    this.account = new Account(storage.memory);
    this.keys = new Names(this.account, storage.hasher);
    this.ids = this.keys.ids;
    this.sequences = this.ids.addColumn(this.account, DOUBLE_WORDS);
    this.deadlines = this.ids.addColumn(this.account, DOUBLE_WORDS);
    this.lengths = this.ids.addColumn(this.account, 1);
    this.weights = this.ids.addColumn(this.account, Weights.Width);
  }

  /** With those that are due. */
  get size(): number {
    return this.ids.size;
  }

  get indexBytes(): number {
    return this.keys.indexBytes;
  }

  find(key: Slice): number {
    return this.keys.find(key);
  }

  keyOf(doc: number): Slice {
    return this.keys.nameOf(doc);
  }

  add(key: Slice): number {
    return this.keys.add(key);
  }

  delete(doc: number): void {
    this.totalLength -= this.lengthOf(doc);
    this.keys.delete(doc);
  }

  /** Among equals, results come in this order, that of the last writes. */
  sequenceOf(doc: number): number {
    return this.sequences.getDouble(doc, 0);
  }

  sequencesOf(docs: Docs): Float64Array {
    return this.sequences.gatherDoubles(docs);
  }

  noteWritten(doc: number): void {
    this.sequences.setDouble(doc, 0, ++this.lastSequence);
    this.isInWriteOrder &&= doc >= this.lastWritten;
    this.lastWritten = doc;
  }

  deadlineOf(doc: number): number {
    return this.deadlines.getDouble(doc, 0);
  }

  setDeadline(doc: number, deadline: number): void {
    this.deadlines.setDouble(doc, 0, deadline);
  }

  scoreOf(doc: number): number {
    return this.weights.getDouble(doc, Weights.Score);
  }

  lengthOf(doc: number): number {
    return this.lengths.get(doc, 0);
  }

  lengthsOf(docs: Docs): Int32Array {
    return this.lengths.gather(docs);
  }

  maxFrequencyOf(doc: number): number {
    return this.weights.get(doc, Weights.MaxFrequency);
  }

  setWeights(doc: number, score: number, length: number, maxFrequency: number): void {
    this.weights.setDouble(doc, Weights.Score, Math.fround(score));
    this.hasScores ||= score !== 1;
    this.lengths.reserve(doc);
    this.totalLength += Math.min(length, MAX_LENGTH) - this.lengthOf(doc);
    this.lengths.set(doc, 0, Math.min(length, MAX_LENGTH));
    this.weights.set(doc, Weights.MaxFrequency, maxFrequency);
  }

  walk(map: SlotMap): SlotWalk {
    return this.keys.walk(map);
  }
}
