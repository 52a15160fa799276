// A snapshot of one moment, written while the data goes on changing: no child process, and no second copy.
//
// Outside a snapshot, every entry has its table's mark. Starting one flips the tables' marks, so "differs from
// its table" comes to mean "was there at the start, and is not written yet". A scan in hash order writes and
// marks such entries; one that is about to change is written first, out of turn; a new one is born marked.
//
// - A survey comes first, to find the version. What is written out of turn meanwhile waits for the signature.
// - Tables are pinned and known by the number that they had at the start, so flushes and swaps do not matter.
// - A huge value is written in steps. Entries that cannot wait meanwhile go to a side buffer.
// - One whose type can is forked instead, which is quick, and may change while its fork is written.
// - An abandoned snapshot must still finish its scan, to put the marks back. Only one can exist at a time.
//
// The weakness: any other huge value that changes before it is written has to be finished on the spot. `expedite`
// lets commands, expiry and eviction, which see such a change coming, wait for it instead.

import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../entries/entry';
import { MARK } from '../entries/entry-layout';
import type { KeyTable } from '../key-table';
import { tableOf } from '../key-table';
import type { Keyspace } from '../keyspace';
import { BatchScanner } from './batch';
import { Fork } from './fork';
import { finish, type Steps } from './format';
import { RecordWriter, type SnapshotOptions, type SnapshotWriter, startSurvey } from './records';
import { needsSurvey, type Survey } from './survey';
import { CHUNK_BYTES } from './writer';

/** Writing a value of this much memory takes a millisecond or two. */
const HUGE_VALUE_BYTES = 1024 * 1024;

interface Place {
  readonly table: KeyTable;
  readonly key: Slice;
}

/** A value that is half written: a fork, or one that is still in its place and is read through `entry`. */
type Unfinished =
  | { readonly steps: Steps; readonly fork: Fork; readonly place?: undefined }
  | { readonly steps: Steps; readonly fork?: undefined; readonly place: Place; readonly entry: Entry };

export class LiveSnapshot {
  readonly totalKeys: number;
  writtenKeys = 0;
  /** Undefined once it is over. */
  private survey: Survey<SnapshotWriter> | undefined;
  private readonly unsurveyed: KeyTable[];
  /** Both are undefined during the survey, and once abandoned. */
  private writer: SnapshotWriter | undefined;
  private aside: RecordWriter | undefined;
  /** The tables that the scan has not finished, with their database numbers. */
  private readonly tables = new Map<KeyTable, number>();
  private readonly scanner = new BatchScanner();
  private cursor = 0;
  private unfinished: Unfinished | undefined;
  private expedited: Place[] = [];
  /** Those that wait for their turn. */
  private readonly forks: Fork[] = [];

  constructor(
    private readonly keyspace: Keyspace,
    private readonly options: SnapshotOptions,
  ) {
    this.survey = startSurvey(keyspace, options);
    let totalKeys = 0;
    for (const { id, table } of keyspace.databases) {
      keyspace.pinned.pin(table);
      table.mark ^= MARK;
      this.tables.set(table, id);
      totalKeys += table.size;
    }
    this.totalKeys = totalKeys;
    this.unsurveyed = [...this.tables.keys()].filter(needsSurvey);
    keyspace.hooks.beforeWrite.toggle(this.rescue, true);
    if (this.unsurveyed.length === 0) this.endSurvey(this.survey);
    if (this.isScanned) this.endScan();
  }

  /** Whether `step` has no more to do. Chunks may still be waiting. */
  get isScanned(): boolean {
    return this.tables.size === 0;
  }

  get isSurveying(): boolean {
    return this.survey !== undefined;
  }

  /** Whether a value that `expedite` was given is still not written. */
  get isExpediting(): boolean {
    return this.expedited.length > 0;
  }

  prepareChunk(): boolean {
    return this.writer?.prepareChunk() ?? false;
  }

  nextChunk(): Buffer | undefined {
    return this.writer?.nextChunk();
  }

  /** Does a fraction of a millisecond's work. Only between commands. The survey may throw an `UnreadableError`. */
  step(): void {
    const { survey, unfinished, expedited } = this;
    if (survey) {
      this.surveyBatch(survey);
    } else if (unfinished) {
      if (resume(unfinished).next().done) this.endValue();
    } else if (expedited.length > 0) {
      const entry = expedited[0].table.find(expedited[0].key);
      if (entry && this.isOwed(entry)) this.beginValue(entry);
      else expedited.shift();
    } else if (this.forks.length > 0) {
      this.beginFork(this.forks.shift() as Fork);
    } else if (!this.isScanned) {
      this.scan();
    }
  }

  /** Returns whether changing this entry now would take long. If so, it is written next. */
  expedite(entry: Entry): boolean {
    if (!(this.writer ?? this.survey) || !isHuge(entry)) return false;
    if (this.isOwed(entry) ? Fork.isPossibleFor(entry) : !isAt(this.unfinished?.place, entry)) return false;
    if (!this.expedited.some((place) => isAt(place, entry))) this.expedited.push(placeOf(entry));
    return true;
  }

  /** Writes nothing more. `step` must still be called until `isScanned`. */
  abandon(): void {
    if (this.survey) this.cursor = 0;
    this.survey = this.writer = this.aside = undefined;
    for (const fork of this.forks.splice(0)) fork.discard();
    this.endValue();
    this.expedited = [];
  }

  private surveyBatch(survey: Survey<SnapshotWriter>): void {
    const [table] = this.unsurveyed;
    for (const handle of this.scanner.scan(table, this.cursor)) {
      const entry = table.open(handle);
      if (this.isOwed(entry)) survey.note(entry);
    }
    this.cursor = this.scanner.next;
    if (this.cursor === 0) this.unsurveyed.shift();
    if (this.unsurveyed.length === 0 || survey.drafts.length === 0) this.endSurvey(survey);
  }

  private endSurvey(survey: Survey<SnapshotWriter>): void {
    this.writer = survey.best();
    this.writer.sign();
    this.aside = new RecordWriter(this.keyspace, this.options, this.writer.audience);
    this.survey = undefined;
  }

  private scan(): void {
    const [table] = this.tables.keys();
    // The marks of a flushed table matter to nobody.
    if (!this.writer && this.keyspace.pinned.isFlushed(table)) return this.endTable(table);
    const limit = (this.writer?.out.size ?? 0) + CHUNK_BYTES;
    for (const handle of this.scanner.scan(table, this.cursor)) {
      const entry = table.open(handle);
      if (!this.isOwed(entry)) continue;
      this.beginValue(entry);
      // The cursor stays, and the marks tell the next step where to go on.
      if (this.unfinished || this.forks.length > 0 || (this.writer?.out.size ?? 0) > limit) return;
    }
    this.cursor = this.scanner.next;
    if (this.cursor === 0) this.endTable(table);
  }

  private endTable(table: KeyTable): void {
    this.cursor = 0;
    this.tables.delete(table);
    this.keyspace.pinned.unpin(table);
    if (this.isScanned) this.endScan();
  }

  private endScan(): void {
    this.keyspace.hooks.beforeWrite.toggle(this.rescue, false);
    this.writer?.end();
  }

  private isOwed(entry: Entry): boolean {
    return (entry.flags & MARK) !== tableOf(entry).mark;
  }

  /** Marks an entry as written. Returns its database's number, unless a fork of it is set aside instead. */
  private take(entry: Entry, mayFork: boolean): number | undefined {
    const table = entry.owner as KeyTable;
    const databaseId = this.tables.get(table) as number;
    const forks = mayFork && Fork.isPossibleFor(entry) && isHuge(entry);
    if (forks) this.forks.push(new Fork(databaseId, entry, this.keyspace.pinned));
    entry.flags = (entry.flags & ~MARK) | table.mark;
    this.writtenKeys++;
    return forks ? undefined : databaseId;
  }

  private write(entry: Entry, writer: RecordWriter | undefined): Steps | undefined {
    const databaseId = this.take(entry, writer !== undefined);
    return databaseId === undefined ? undefined : writer?.key(databaseId, entry);
  }

  private beginValue(entry: Entry): void {
    const steps = this.write(entry, this.writer);
    if (steps && !steps.next().done) this.unfinished = { steps, place: placeOf(entry), entry };
  }

  private beginFork(fork: Fork): void {
    this.unfinished = {
      steps: this.writer?.key(fork.databaseId, fork.entry, fork.deadline, fork.isBlessed) as Steps,
      fork,
    };
  }

  private endValue(): void {
    this.unfinished?.fork?.discard();
    this.unfinished = undefined;
    if (this.aside) this.writer?.append(this.aside);
  }

  private readonly rescue = (entry: Entry): void => {
    const { survey, unfinished } = this;
    if (survey && this.isOwed(entry)) {
      survey.note(entry);
      const databaseId = this.take(entry, survey.drafts.length > 0);
      if (databaseId !== undefined) for (const draft of survey.drafts) finish(draft.key(databaseId, entry));
    } else if (this.isOwed(entry)) {
      finish(this.write(entry, unfinished ? this.aside : this.writer));
    } else if (unfinished && isAt(unfinished.place, entry)) {
      finish(resume(unfinished));
      this.endValue();
    }
  };
}

function isHuge(entry: Entry): boolean {
  return tableOf(entry).bytesOf(entry, HUGE_VALUE_BYTES) >= HUGE_VALUE_BYTES;
}

function placeOf(entry: Entry): Place {
  return { table: entry.owner as KeyTable, key: entry.key.copy() };
}

function isAt(place: Place | undefined, entry: Entry): boolean {
  return place?.table === entry.owner && place.key.equals(entry.key);
}

/** The value has not changed since the last step, but compaction may have moved its entry. */
function resume(unfinished: Unfinished): Steps {
  if (unfinished.place) {
    const { handle, block, valueStart } = unfinished.place.table.find(unfinished.place.key) as Entry;
    Object.assign(unfinished.entry, { handle, block, valueStart });
  }
  return unfinished.steps;
}
