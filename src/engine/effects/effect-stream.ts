import type { Block } from '../../base/bytes/block';
import type { BlockPool } from '../../base/bytes/block-pool';
import { Slice } from '../../base/bytes/slice';
import { Hook } from '../../base/hook';
import type { Int64 } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';
import { ReplyWriter } from '../../resp/writer';
import type { Database } from '../../store/database';

/** Two integers that are written as one word, with a dash between them. */
interface TimedId {
  readonly ms: Int64;
  readonly sequence: Int64;
}

/** A byte string, bytes, an integer, an ID, or several of the first two. */
export type Word = string | Slice | Int64 | TimedId | readonly (string | Slice)[];

/** Gets encoded commands, which it must copy. A large unit comes in several calls, cut anywhere. */
export type EffectSink = (block: Block, start: number, length: number) => void;

const MAX_KEPT_UNIT_BYTES = 1024 * 1024;
/** A unit is gathered in pieces of about this size, so that it has no limit and is not copied as it grows. */
const PIECE_BYTES = 1000 * 1000;
const MULTI = Slice.of('*1\r\n$5\r\nMULTI\r\n');
const EXEC = Slice.of('*1\r\n$4\r\nEXEC\r\n');

/** Encodes effects for one kind of reader, with the SELECT, MULTI and EXEC that its share of them needs. */
export class EffectStream {
  /** The database that was selected last. */
  databaseId = 0;
  /** How often one has been. */
  selectCount = 0;
  /** In the unit that is being gathered. */
  commandCount = 0;
  /**
   * Emitted in place of a unit that has a gap: what the sinks have had does not lead to the data any more.
   * `hadWrites` says whether writes that succeeded were lost with it.
   */
  readonly broken = new Hook<[hadWrites: boolean]>();
  private mustSelect = true;
  private hasGap = false;
  /** The unit's full pieces; `unit` has the rest. */
  private pieces: Slice[] = [];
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
    try {
      this.begin(db);
      this.unit.array(args.count);
      for (let i = 0; i < args.count; i++) this.writeBytes(args.items[i]);
    } catch {
      this.markGap();
    }
  }

  addWords(db: Database | undefined, words: readonly Word[]): void {
    try {
      this.begin(db);
      let count = 0;
      for (const word of words) count += Array.isArray(word) ? word.length : 1;
      this.unit.array(count);
      for (const word of words) this.write(word);
    } catch {
      this.markGap();
    }
  }

  /** The unit lacks a change, or there was no memory to encode one. The gap counts as one of its commands. */
  markGap(): void {
    this.commandCount++;
    this.hasGap = true;
  }

  sendUnit(): void {
    const { commandCount, unit } = this;
    if (commandCount === 0) return;
    const { hasGap } = this;
    this.commandCount = 0;
    this.hasGap = false;
    const isSent = !hasGap && this.emitUnit(commandCount > 1);
    if (this.pieces.length > 0) this.pieces = [];
    if (unit.block.size > MAX_KEPT_UNIT_BYTES) unit.release();
    else unit.truncate(0);
    if (!isSent) this.broken.emit(!hasGap || commandCount > 1);
  }

  /** Returns false if a sink had no memory for it. */
  private emitUnit(isTransaction: boolean): boolean {
    const { unit, pieces, sinks } = this;
    let start = isTransaction ? 0 : MULTI.length;
    try {
      if (isTransaction) unit.raw(EXEC.block, 0, EXEC.length);
      // Each is let go as soon as it is copied.
      for (; pieces.length > 0; start = 0) {
        const { block, length } = pieces.shift() as Slice;
        sinks.emit(block, start, length - start);
      }
      sinks.emit(unit.block, start, unit.length - start);
      return true;
    } catch {
      return false;
    }
  }

  private write(word: Word): void {
    if (typeof word === 'string' || word instanceof Slice) this.writeBytes(word);
    else if (typeof word !== 'object') this.unit.bulkInteger(word);
    else if ('ms' in word) this.unit.bulkIntegerPair(word.ms, word.sequence);
    else for (let i = 0; i < word.length; i++) this.writeBytes(word[i]);
  }

  private writeBytes(word: string | Slice): void {
    if (this.unit.length >= PIECE_BYTES) this.endPiece();
    if (typeof word === 'string') this.unit.text(word);
    else this.unit.bulk(word);
  }

  private endPiece(): void {
    this.pieces.push(new Slice(this.unit.block, 0, this.unit.length));
    this.unit.release(false);
  }

  private begin(db: Database | undefined): void {
    // MULTI is left out again if the unit turns out to be one command.
    if (this.commandCount++ === 0) this.unit.raw(MULTI.block, 0, MULTI.length);
    if (!db || (db.id === this.databaseId && !this.mustSelect)) return;
    this.databaseId = db.id;
    this.mustSelect = false;
    this.selectCount++;
    this.unit.texts(['SELECT', String(db.id)]);
  }
}
