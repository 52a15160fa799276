import type { Block } from '../base/bytes/block';
import type { Memory } from '../memory/memory';

const LINE_BYTES = 64;

/**
 * Before a walk from one place to another, in either direction, on which each step leads to the next: gets the bytes
 * between them into the CPU's cache, with the misses overlapping.
 */
export function touchStretch(memory: Memory, block: Block, from: number, to: number): void {
  const end = Math.max(from, to);
  let residue = 0;
  for (let at = Math.min(from, to); at < end; at += LINE_BYTES) residue ^= block.getUint8(at);
  memory.residue = residue;
}
