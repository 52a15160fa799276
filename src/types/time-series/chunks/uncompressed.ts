// Each sample is its timestamp and its value, in eight bytes each.

import type { Block } from '../../../base/bytes/block';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import type { Time } from '../time';
import { Chunk, type ChunkReader, DATA_AT, putValue } from './chunk';

const VALUE_AT = 8;
export const SAMPLE_BYTES = 16;

export class UncompressedReader implements ChunkReader {
  time: Time = 0;
  value = 0;

  constructor(
    private readonly block: Block,
    private at: number,
    private readonly end: number,
  ) {}

  next(): boolean {
    const { block, at } = this;
    if (at === this.end) return false;
    this.time = readInt64(block, at);
    this.value = block.getFloat64(at + VALUE_AT, true);
    this.at = at + SAMPLE_BYTES;
    return true;
  }

  clone(): UncompressedReader {
    return new UncompressedReader(this.block, this.at, this.end);
  }
}

export class UncompressedChunk extends Chunk {
  protected get growthStep(): number {
    return SAMPLE_BYTES;
  }

  read(): UncompressedReader {
    return new UncompressedReader(this.block, this.start + DATA_AT, this.dataEnd);
  }

  draft(time: Time, value: number): number {
    putInt64(this.block, this.dataEnd, time);
    putValue(this.block, this.dataEnd + VALUE_AT, value);
    return this.bits + SAMPLE_BYTES * 8;
  }

  protected redraft(value: number): number {
    putValue(this.block, this.dataEnd - SAMPLE_BYTES + VALUE_AT, value);
    return this.bits;
  }

  private get dataEnd(): number {
    return this.start + DATA_AT + this.dataBytes;
  }
}
