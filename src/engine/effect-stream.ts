import type { Block } from '../base/block';
import type { BlockPool } from '../base/block-pool';
import { Hook } from '../base/hook';
import type { Int64 } from '../base/int64';
import { Slice } from '../base/slice';
import type { Database } from '../keyspace/database';
import type { Args } from '../resp/args';
import { ReplyWriter } from '../resp/writer';
import { StreamId } from '../values/stream/id';

/** A byte string, bytes, an integer, a stream's ID, or several of the first two. */
export type Word = string | Slice | Int64 | StreamId | readonly (string | Slice)[];

/** Gets encoded commands, which it must copy. */
export type EffectSink = (block: Block, start: number, length: number) => void;

const MAX_KEPT_UNIT_BYTES = 1024 * 1024;
const MULTI = Slice.of('*1\r\n$5\r\nMULTI\r\n');
const EXEC = Slice.of('*1\r\n$4\r\nEXEC\r\n');

/** Encodes effects for one kind of reader, with the SELECT, MULTI and EXEC that its share of them needs. */
export class EffectStream {
  /** The database that was selected last. */
  databaseId = 0;
  /** In the unit that is being gathered. */
  commandCount = 0;
  private mustSelect = true;
  private readonly sinks = new Hook<Parameters<EffectSink>>();
  private readonly unit: ReplyWriter;

  constructor(
    blocks: BlockPool,
    private readonly onToggle: () => void,
  ) {
    this.unit = new ReplyWriter(blocks);
  }

  get isOpen(): boolean {
    return this.sinks.active;
  }

  toggleSink(sink: EffectSink, present: boolean): void {
    this.sinks.toggle(sink, present);
    this.reselect();
    this.onToggle();
  }

  /** Makes the next command come after a SELECT, for a new file or replica that starts reading here. */
  reselect(): void {
    this.mustSelect = true;
  }

  addRequest(db: Database, args: Args): void {
    this.begin(db);
    this.unit.array(args.count);
    for (let i = 0; i < args.count; i++) this.unit.bulk(args.items[i]);
  }

  addWords(db: Database | undefined, words: readonly Word[]): void {
    this.begin(db);
    let count = 0;
    for (const word of words) count += Array.isArray(word) ? word.length : 1;
    this.unit.array(count);
    for (const word of words) this.write(word);
  }

  sendUnit(): void {
    if (this.commandCount === 0) return;
    const start = this.commandCount > 1 ? 0 : MULTI.length;
    if (this.commandCount > 1) this.unit.raw(EXEC.block, 0, EXEC.length);
    this.commandCount = 0;
    this.sinks.emit(this.unit.block, start, this.unit.length - start);
    if (this.unit.block.size > MAX_KEPT_UNIT_BYTES) this.unit.release();
    else this.unit.truncate(0);
  }

  private write(word: Word): void {
    if (typeof word === 'string' || word instanceof Slice) this.writeBytes(word);
    else if (typeof word !== 'object') this.unit.bulkInteger(word);
    else if (word instanceof StreamId) this.unit.bulkIntegerPair(word.ms, word.sequence);
    else for (let i = 0; i < word.length; i++) this.writeBytes(word[i]);
  }

  private writeBytes(word: string | Slice): void {
    if (typeof word === 'string') this.unit.text(word);
    else this.unit.bulk(word);
  }

  private begin(db: Database | undefined): void {
    // MULTI is left out again if the unit turns out to be one command.
    if (this.commandCount++ === 0) this.unit.raw(MULTI.block, 0, MULTI.length);
    if (!db || (db.id === this.databaseId && !this.mustSelect)) return;
    this.databaseId = db.id;
    this.mustSelect = false;
    this.unit.texts(['SELECT', String(db.id)]);
  }
}
