import type { Block } from '../base/bytes/block';
import type { Batch } from './batch';

/**
 * How vectors of one kind are stored, and how far apart they are. It is aimed at one vector, which it unpacks for
 * speed, and then measures many others against that.
 */
export interface Space {
  /** Of a stored vector: a multiple of 8. */
  readonly bytes: number;
  aim(block: Block, at: number): void;
  /** Gives the batch its distances. */
  measure(batch: Batch): void;
}

export function padded(bytes: number): number {
  return (bytes + 7) & ~7;
}
