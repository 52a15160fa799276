import { Block } from '../base/block';
import { ByteBuffer } from '../base/byte-buffer';
import type { Clock } from '../base/clock';
import { type Int64, MAX_INT64_CHARS, writeInt64 } from '../base/int64';
import type { Random } from '../base/random';
import { Slice } from '../base/slice';
import type { Config } from '../config/config';
import { Hasher } from '../memory/hasher';
import { Memory } from '../memory/memory';
import { Reclaimer } from '../memory/reclaimer';
import { EncodingLimits } from './encoding-limits';
import { LargeValues } from './large-values';

/** What all the values of one server share. */
export class Storage {
  readonly memory: Memory = new Memory();
  readonly largeValues: LargeValues = new LargeValues(this.memory);
  readonly hasher: Hasher;
  readonly reclaimer: Reclaimer;
  readonly limits: EncodingLimits;
  /** Deadlines up to and including this time are due. The keyspace sets it, and it stands still in a command. */
  dueThrough = -Infinity;
  private readonly scratch = new ByteBuffer();
  /** Where stored integers are spelled out, one at a time. */
  readonly digitBlock: Block = Block.allocate(MAX_INT64_CHARS);

  constructor(
    config: Config,
    clock: Clock,
    readonly random: Random,
  ) {
    this.hasher = new Hasher(random);
    this.reclaimer = new Reclaimer(clock);
    this.limits = new EncodingLimits(config);
  }

  /** An integer's decimal digits. Good until the next call. */
  digits(value: Int64): Slice {
    return new Slice(this.digitBlock, 0, writeInt64(this.digitBlock, 0, value));
  }

  /** A cheap copy of a short run of bytes, for moving it within its own value. Good until the next call. */
  hold(bytes: Slice): Slice {
    const { scratch } = this;
    scratch.consume(scratch.length);
    scratch.append(bytes.block, bytes.start, bytes.length);
    return new Slice(scratch.block, 0, bytes.length);
  }
}
