import type { Block } from '../../base/bytes/block';
import { countBitsInWord } from '../../base/numbers/words';
import type { Batch } from '../batch';
import { padded, type Space } from '../space';

/** Its "distance" is how many bits differ. They start `skip` into a stored vector. */
export class BitKernel implements Space {
  readonly bytes: number;
  private readonly target: Int32Array;

  constructor(
    dimensions: number,
    private readonly skip: number,
  ) {
    this.bytes = skip + padded(Math.ceil(dimensions / 8));
    this.target = new Int32Array(Math.ceil(dimensions / 32));
  }

  aim(block: Block, at: number): void {
    const { target } = this;
    for (let i = 0; i < target.length; i++) target[i] = block.getInt32(at + this.skip + 4 * i, true);
  }

  measure(batch: Batch): void {
    const { target } = this;
    for (let index = 0; index < batch.size; index++) {
      const block = batch.block(index);
      const at = batch.at(index) + this.skip;
      let differing = 0;
      for (let i = 0; i < target.length; i++)
        differing = (differing + countBitsInWord(block.getInt32((at + (i << 2)) | 0, true) ^ target[i])) | 0;
      batch.distances[index] = differing;
    }
  }
}
