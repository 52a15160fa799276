import type { Block } from '../base/bytes/block';
import { type Slice, UNHASHED } from '../base/bytes/slice';
import { type Random, rotateLeft } from '../base/random';

const FINAL_ROUNDS = 3;

/** HalfSipHash-1-3 under a secret key, so that nobody can choose names that collide. */
export class Hasher {
  private readonly key0: number;
  private readonly key1: number;

  constructor(random: Random) {
    const key = random.secret(8);
    this.key0 = key.readInt32LE(0);
    this.key1 = key.readInt32LE(4);
  }

  /** A signed 32-bit hash, remembered in the slice. */
  of(name: Slice): number {
    if (name.hash === UNHASHED) name.hash = this.at(name.block, name.start, name.length);
    return name.hash;
  }

  at(block: Block, start: number, length: number): number {
    let v0 = this.key0;
    let v1 = this.key1;
    let v2 = this.key0 ^ 0x6c796765;
    let v3 = this.key1 ^ 0x74656462;
    const words = length >>> 2;
    const tail = (length << 24) | tailOf(block, start, length);

    // One loop runs the rounds for the whole words, the tail and the finish, to keep the state in registers.
    for (let round = 0; round <= words + FINAL_ROUNDS; round++) {
      let word = 0;
      if (round < words) word = block.getInt32(start + (round << 2), true);
      else if (round === words) word = tail;
      else if (round === words + 1) v2 ^= 0xff;
      v3 ^= word;
      v0 = (v0 + v1) | 0;
      v1 = rotateLeft(v1, 5) ^ v0;
      v2 = (v2 + v3) | 0;
      v3 = rotateLeft(v3, 8) ^ v2;
      v0 = (rotateLeft(v0, 16) + v3) | 0;
      v3 = rotateLeft(v3, 7) ^ v0;
      v2 = (v2 + v1) | 0;
      v1 = rotateLeft(v1, 13) ^ v2;
      v2 = rotateLeft(v2, 16);
      v0 ^= word;
    }
    return v1 ^ v3;
  }
}

/** The bytes after the last whole word. */
function tailOf(block: Block, start: number, length: number): number {
  // The high bytes of the last four: a loop would end at a different turn for each name, which the CPU guesses wrong.
  if (length >= 4) return (block.getInt32(start + length - 4, true) >>> 8) >>> ((3 - (length & 3)) << 3);
  let tail = 0;
  for (let i = 0; i < length; i++) tail |= block.getUint8(start + i) << (i << 3);
  return tail;
}
