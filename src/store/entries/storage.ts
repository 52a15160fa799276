import { Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Int64, MAX_INT64_CHARS, writeInt64 } from '../../base/numbers/int64';
import type { Random } from '../../base/random';
import type { Clock } from '../../base/time/clock';
import { Hasher } from '../../memory/hasher';
import { Memory } from '../../memory/memory';
import { Prefetcher } from '../../memory/prefetcher';
import { Reclaimer } from '../../memory/reclaimer';

/** What all the values of one server share. */
export class Storage {
  readonly memory: Memory = new Memory();
  readonly prefetcher: Prefetcher = new Prefetcher(this.memory);
  readonly hasher: Hasher;
  readonly reclaimer: Reclaimer;
  /** Deadlines up to and including this time are due. The keyspace sets it, and it stands still in a command. */
  dueThrough = -Infinity;
  private scratchBlock = EMPTY_BLOCK;
  /** Where stored integers are spelled out, one at a time. */
  readonly digitBlock: Block = Block.allocate(MAX_INT64_CHARS);

  constructor(
    /** The present values of the settings that types declare, by name, where they are quick to read. */
    readonly limits: object,
    clock: Clock,
    readonly random: Random,
  ) {
    this.hasher = new Hasher(random);
    this.reclaimer = new Reclaimer(clock);
  }

  /** An integer's decimal digits. Good until the next call. */
  digits(value: Int64): Slice {
    return new Slice(this.digitBlock, 0, writeInt64(this.digitBlock, 0, value));
  }

  /** Room for a short run of bytes that is being moved within its own value. Good until the next call. */
  scratch(bytes: number): Block {
    if (bytes > this.scratchBlock.size) this.scratchBlock = Block.allocate(bytes * 2);
    return this.scratchBlock;
  }

  /** A copy in `scratch`. */
  hold(bytes: Slice): Slice {
    const block = this.scratch(bytes.length);
    bytes.copyTo(block, 0);
    return new Slice(block, 0, bytes.length);
  }
}
