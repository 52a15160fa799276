import type { Slice } from '../../../base/bytes/slice';
import type { Storage } from '../../../store/entries/storage';
import type { Column } from '../storage/column';
import type { Ids } from '../storage/ids';
import { Names } from '../storage/names';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';

/** Doubles, of two words each. */
enum Times {
  Sequence = 0,
  Deadline = 2,
  Width = 4,
}

enum Weights {
  Score = 0,
  Length = 2,
  MaxFrequency = 3,
  Width = 4,
}

const MAX_LENGTH = 2 ** 31 - 1;

/** The keys that an index holds. Each has an id, which it keeps while it is rewritten, and which is used again after. */
export class Documents {
  readonly account: Account;
  readonly ids: Ids;
  totalLength = 0;
  /** Counts the writes. */
  lastSequence = 0;
  private readonly keys: Names;
  private readonly times: Column;
  private readonly weights: Column;

  constructor(storage: Storage) {
    this.account = new Account(storage.memory);
    this.keys = new Names(this.account, storage.hasher);
    this.ids = this.keys.ids;
    this.times = this.ids.addColumn(this.account, Times.Width);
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
    return this.times.getDouble(doc, Times.Sequence);
  }

  noteWritten(doc: number): void {
    this.times.setDouble(doc, Times.Sequence, ++this.lastSequence);
  }

  deadlineOf(doc: number): number {
    return this.times.getDouble(doc, Times.Deadline);
  }

  setDeadline(doc: number, deadline: number): void {
    this.times.setDouble(doc, Times.Deadline, deadline);
  }

  scoreOf(doc: number): number {
    return this.weights.getDouble(doc, Weights.Score);
  }

  lengthOf(doc: number): number {
    return this.weights.get(doc, Weights.Length);
  }

  maxFrequencyOf(doc: number): number {
    return this.weights.get(doc, Weights.MaxFrequency);
  }

  setWeights(doc: number, score: number, length: number, maxFrequency: number): void {
    this.weights.setDouble(doc, Weights.Score, Math.fround(score));
    this.totalLength += Math.min(length, MAX_LENGTH) - this.lengthOf(doc);
    this.weights.set(doc, Weights.Length, Math.min(length, MAX_LENGTH));
    this.weights.set(doc, Weights.MaxFrequency, maxFrequency);
  }

  walk(map: SlotMap): SlotWalk {
    return this.keys.walk(map);
  }
}
