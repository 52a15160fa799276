// Appends an entry to a stream for each key, field or member that expires.
//
// Expiry strikes in the middle of other commands' lookups, and such a command may be about to create, rename or
// delete the stream itself. So a record is only taken then, and appended when the unit of effects ends: after
// the outermost command, or after one step of active expiry. No client runs in between, and the log and
// replicas get the deletion and the XADD inside one MULTI and EXEC. So the stream has each expiry once.

import { Slice } from '../../base/bytes/slice';
import { matchesFilter } from '../../base/glob';
import type { Int64 } from '../../base/numbers/int64';
import type { Fields } from '../../engine/modules/declaration';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { MemberExpiry, TimedMember, ValueType } from '../../store/entries/value-type';
import { StreamEvent } from '../../types/stream/events';
import type { StreamId } from '../../types/stream/id';
import { STREAM_CODE, streamTypeAmong } from '../../types/stream/record';
import type { Stream } from '../../types/stream/stream';
import type { Host } from './host';
import { type ExpiryRecord, keyOf, RecordMaker } from './records';
import type { ShardNames } from './shard-names';

/** Follows the stream's name, with a number, where the name itself cannot take entries. */
const DIVERTED = ':diverted:';
const WARNING_INTERVAL_MS = 60_000;

class Counts {
  added = 0;
  diverted = 0;
  trimmed = 0;
  lost = 0;
}

function toBytes(setting: string): Slice {
  return Slice.of(Buffer.from(setting));
}

function takesEntries(type: ValueType<Stream>, entry: Entry): boolean {
  if (entry.typeCode !== STREAM_CODE) return false;
  const stream = type.open(entry);
  return stream.lastId.next !== undefined && !stream.isCountFull;
}

export class ExpiryStream {
  /** Set once the stream is on. */
  declare private type: ValueType<Stream>;
  private name = Slice.empty();
  private patterns: readonly Slice[] = [];
  private maxLength = 0;
  private readonly records = new RecordMaker();
  private waiting: { db: Database; name: Slice; record: ExpiryRecord }[] = [];
  private counts = new Counts();
  private warnedAt = -Infinity;

  constructor(
    private readonly engine: Host,
    private readonly shardNames: ShardNames | undefined,
  ) {
    const { config, keyspace } = engine;
    config.watch('expiry-stream', (name) => {
      const isOn = name !== '';
      // Now, so that the first expiry need not wait for the code.
      if (isOn) this.type = streamTypeAmong(keyspace.types);
      this.name = toBytes(name);
      keyspace.hooks.keyExpiring.toggle(this.keyExpiring, isOn);
      keyspace.hooks.keyLapsing.toggle(this.keyExpiring, isOn);
      keyspace.hooks.memberExpiring.toggle(this.memberExpiring, isOn);
      keyspace.hooks.memberLapsing.toggle(this.memberExpiring, isOn);
      keyspace.expiry.isExhaustive = isOn;
      keyspace.expiry.recorderOf = isOn ? this.recorderOf : undefined;
      keyspace.isSpared = isOn ? this.holdsEntries : undefined;
      // Turned off inside a transaction, it may still owe entries.
      engine.effects.unitEnding.toggle(this.appendWaiting, isOn || this.waiting.length > 0);
    });
    config.watch('expiry-stream-match', (globs) => {
      this.patterns = globs.map(toBytes);
    });
    config.watch('expiry-stream-maxlen', (length) => {
      this.maxLength = length || Infinity;
    });
    config.watch('expiry-stream-max-content', (bytes) => {
      this.records.maxPieceBytes = bytes;
    });
    config.watch('expiry-stream-max-pieces', (count) => {
      this.records.maxPieces = count;
    });
    config.watch('expiry-stream-content', (mode) => {
      this.records.hasContent = mode === 'full';
    });
  }

  get stats(): Fields {
    return Object.fromEntries(
      Object.entries(this.counts).map(([name, count]) => [`expiry_stream_${name}`, count]),
    );
  }

  resetStats(): void {
    this.counts = new Counts();
  }

  private readonly holdsEntries = ({ typeCode, key }: Entry): boolean => {
    if (typeCode !== STREAM_CODE) return false;
    const isOurs = (name?: string): boolean =>
      name === `${this.name}` || !!name?.startsWith(`${this.name}${DIVERTED}`);
    return isOurs(key.toString()) || isOurs(this.shardNames?.plainNameOf(key.toString()));
  };

  private candidateKey(db: Database, name: Slice, attempt: number, expiring: Slice): Slice {
    const key = attempt === 0 ? name : Slice.of(`${name}${DIVERTED}${attempt}`);
    return this.shardNames?.localise(db, key, expiring) ?? key;
  }

  /** A replica gets its entries from the primary, even for a key that a local write finds due. */
  private covers(entry: Entry): boolean {
    const { patterns } = this;
    if (this.engine.keyspace.expiry.isReplica) return false;
    return (
      patterns.length === 0 || patterns.some((it) => matchesFilter(it, entry.key)) || this.holdsEntries(entry)
    );
  }

  private readonly recorderOf = (db: Database, expiring: Entry): Entry | undefined => {
    if (!this.covers(expiring)) return undefined;
    for (let attempt = 0; ; attempt++) {
      const entry = db.table.find(this.candidateKey(db, this.name, attempt, expiring.key));
      if (!entry || takesEntries(this.type, entry)) return entry;
    }
  };

  private readonly memberExpiring = (db: Database, entry: Entry, member: TimedMember): void => {
    if (this.covers(entry)) this.hold(db, this.records.ofMember(entry, member));
  };

  private readonly keyExpiring = (db: Database, entry: Entry, deadline: Int64): void => {
    if (!this.covers(entry)) return;
    if (db.table.memberDeadlineOf(entry) <= deadline && !this.takeEarlierMembers(db, entry, deadline)) return;
    this.hold(db, this.records.ofKey(entry, deadline));
  };

  /**
   * Members that were due no later than their key get entries of their own, as if they had been removed on time.
   * Returns whether any others are left.
   */
  private takeEarlierMembers(db: Database, entry: Entry, deadline: Int64): boolean {
    const collection = (db.table.types.of(entry).members as MemberExpiry).open(entry);
    for (let due = collection.dueMember(); due && due.deadline <= deadline; due = collection.dueMember()) {
      this.hold(db, this.records.ofMember(entry, due));
      collection.removeDue(due);
    }
    return !collection.isSpent;
  }

  private hold(db: Database, records: readonly ExpiryRecord[]): void {
    for (const record of records) this.waiting.push({ db, name: this.name, record });
  }

  private readonly appendWaiting = (): void => {
    if (this.waiting.length === 0) return;
    // Opening the stream may expire it, which adds a record that this loop then gets to.
    for (const { db, name, record } of this.waiting) {
      try {
        this.append(db, this.open(db, name, keyOf(record)), record);
      } catch (error) {
        this.counts.lost++;
        this.engine.log.error(
          { err: error },
          'An entry could not be added to the expiry stream, and is lost',
        );
      }
    }
    this.waiting = [];
    this.records.clear();
  };

  /** The stream of this name. What else is there is never overwritten: entries go to a stream beside it. */
  private open(db: Database, name: Slice, expiring: Slice): Stream {
    for (let attempt = 0; ; attempt++) {
      const key = this.candidateKey(db, name, attempt, expiring);
      const entry = db.writeInternally(key);
      if (entry && !takesEntries(this.type, entry)) continue;
      if (attempt > 0) this.reportDiversion(db, key);
      return entry ? this.type.open(entry) : db.create(key, this.type);
    }
  }

  /** Like expiry itself, this is no change of the running command's, which must not be propagated for it. */
  private append(db: Database, stream: Stream, record: ExpiryRecord): void {
    const { effects, keyspace } = this.engine;
    const { key } = stream.entry;
    const id = stream.nextId(keyspace.now) as StreamId;
    stream.append(id, record);
    this.counts.added++;
    db.changed(key, StreamEvent.Xadd, 0);
    if (stream.size <= this.maxLength) return effects.emit(db, 'XADD', key, id, record);
    this.counts.trimmed += stream.trim({ threshold: this.maxLength, isApproximate: false, limit: Infinity });
    db.changed(key, StreamEvent.Xtrim, 0);
    effects.emit(db, 'XADD', key, 'MAXLEN', '=', stream.size, id, record);
  }

  private reportDiversion(db: Database, key: Slice): void {
    const { clock, log } = this.engine;
    this.counts.diverted++;
    if (clock.elapsedMs() - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = clock.elapsedMs();
    log.warn(`The expiry stream's key in database ${db.id} cannot take entries; they go to ${key.toUtf8()}`);
  }
}
