import { createHash, randomBytes } from './crypto';

const STATE_WORDS = 4;
const UINT32_RANGE = 2 ** 32;

export function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

/** The server's only source of randomness (xoshiro128**). A seed replays every choice. */
export class Random {
  private readonly state = new Int32Array(STATE_WORDS);
  private secretsDrawn = 0;

  constructor(private readonly seed?: number) {
    const bytes = this.secret(STATE_WORDS * 4);
    for (let i = 0; i < STATE_WORDS; i++) this.state[i] = bytes.readInt32LE(i * 4);
  }

  /** Bytes that cannot be worked out from other output, unless the server was given a seed. */
  secret(length: number): Buffer {
    if (this.seed === undefined) return randomBytes(length);
    return createHash('shake256', { outputLength: length })
      .update(`${this.seed}/${this.secretsDrawn++}`)
      .digest();
  }

  int32(): number {
    const { state } = this;
    const result = Math.imul(rotateLeft(Math.imul(state[1], 5), 7), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotateLeft(state[3], 11);
    return result;
  }

  /** From 0 up to, not including, 1. */
  fraction(): number {
    return (this.int32() >>> 0) / UINT32_RANGE;
  }

  /** An integer from 0 up to, not including, a bound of at most 2^31. */
  below(bound: number): number {
    return (this.fraction() * bound) | 0;
  }
}
