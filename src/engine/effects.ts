// The stream of writes that the append-only log and replicas consume.
//
// The dispatcher records each command that changed data. A command that would not replay the same way
// (a relative TTL, a random pick, a blocking pop) calls `rewrite` with one that does. All that an outermost
// command caused, expiry included, leaves as one unit, inside MULTI and EXEC if it is more than one command.

import type { Block } from '../base/block';
import { Hook } from '../base/hook';
import type { Int64 } from '../base/int64';
import { Slice } from '../base/slice';
import type { Database } from '../keyspace/database';
import type { KeyspaceHooks } from '../keyspace/hooks';
import type { Args } from '../resp/args';
import type { BlockPool } from '../resp/block-pool';
import { ReplyWriter } from '../resp/writer';
import type { Entry } from '../values/entry';
import type { TimedMember } from '../values/value-type';

/** A byte string, bytes, an integer, or several of the first two. */
export type Word = string | Slice | Int64 | readonly (string | Slice)[];

/** Gets encoded commands, which it must copy. */
export type EffectSink = (block: Block, start: number, length: number) => void;

const MULTI = Slice.of('*1\r\n$5\r\nMULTI\r\n');
const EXEC = Slice.of('*1\r\n$4\r\nEXEC\r\n');
const UNKNOWN_DATABASE = -1;

export class Effects {
  /** Whether anything listens. Test it before preparing words at some cost. */
  active = false;
  /** Whether the running command has seen to its own propagation. */
  handled = false;
  /** Keeps the unit open, for a command that is suspended. */
  isHeld = false;
  /** The last chance to add to a unit, with or without sinks. No command holds a view of the data by then. */
  readonly unitEnding: Hook = new Hook();
  /** Emitted after a unit has gone to the sinks. */
  readonly unitEnded: Hook = new Hook();
  private readonly sinks = new Hook<Parameters<EffectSink>>();
  private readonly unit: ReplyWriter;
  private commandCount = 0;
  private selected = UNKNOWN_DATABASE;

  constructor(
    blocks: BlockPool,
    private readonly hooks: KeyspaceHooks,
  ) {
    this.unit = new ReplyWriter(blocks);
  }

  toggleSink(sink: EffectSink, present: boolean): void {
    this.sinks.toggle(sink, present);
    this.active = this.sinks.active;
    this.hooks.keyExpiring.toggle(this.keyExpiring, this.active);
    this.hooks.memberExpiring.toggle(this.memberExpiring, this.active);
    this.reselect();
  }

  /** Makes the next command come after a SELECT, for a new file or replica that starts reading here. */
  reselect(): void {
    this.selected = UNKNOWN_DATABASE;
  }

  /** Propagates this in place of the running command. Several calls make several commands. */
  rewrite(db: Database | undefined, ...words: Word[]): void {
    if (!this.active) return;
    this.handled = true;
    this.add(db, words);
  }

  /** Propagates nothing in place of the running command. */
  suppress(): void {
    this.handled = true;
  }

  /** Propagates this besides the running command. `db` is undefined where the database does not matter. */
  emit(db: Database | undefined, ...words: Word[]): void {
    if (this.active) this.add(db, words);
  }

  /** Propagates nothing that the work does. */
  without(work: () => void): void {
    this.active = false;
    try {
      work();
    } finally {
      this.active = this.sinks.active;
    }
  }

  /** Propagates the request as it came. */
  record(db: Database, args: Args): void {
    if (!this.active) return;
    this.begin(db);
    this.unit.array(args.count);
    for (let i = 0; i < args.count; i++) this.unit.bulk(args.items[i]);
  }

  endUnit(): void {
    if (this.isHeld) return;
    if (this.unitEnding.active) this.unitEnding.emit();
    if (this.commandCount > 0) this.sendUnit();
  }

  private sendUnit(): void {
    const isAtomic = this.commandCount > 1;
    this.commandCount = 0;
    if (isAtomic) this.sinks.emit(MULTI.block, 0, MULTI.length);
    this.sinks.emit(this.unit.block, 0, this.unit.length);
    if (isAtomic) this.sinks.emit(EXEC.block, 0, EXEC.length);
    this.unit.release();
    if (this.unitEnded.active) this.unitEnded.emit();
  }

  private add(db: Database | undefined, words: readonly Word[]): void {
    const { unit } = this;
    this.begin(db);
    let count = 0;
    for (const word of words) count += Array.isArray(word) ? word.length : 1;
    unit.array(count);
    for (const word of words) this.write(word);
  }

  private write(word: Word): void {
    if (typeof word === 'string') this.unit.text(word);
    else if (word instanceof Slice) this.unit.bulk(word);
    else if (typeof word === 'object') for (const part of word) this.write(part);
    else this.unit.bulkInteger(word);
  }

  private begin(db: Database | undefined): void {
    this.commandCount++;
    if (!db || db.id === this.selected) return;
    this.selected = db.id;
    this.unit.texts(['SELECT', String(db.id)]);
  }

  private readonly keyExpiring = (db: Database, entry: Entry): void => this.emit(db, 'DEL', entry.key);

  private readonly memberExpiring = (db: Database, entry: Entry, member: TimedMember): void =>
    this.emit(db, 'HDEL', entry.key, member.name);
}
