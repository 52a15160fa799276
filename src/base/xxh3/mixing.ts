// The constants and steps that both widths of XXH3 are made of. The seed is always 0, and the secret the default one.

import type { Block } from '../bytes/block';
import { Slice } from '../bytes/slice';
import { Word } from './word';

export const ZERO: Word = Word.of(0n);
export const PRIME32_1: Word = Word.of(0x9e3779b1n);
export const PRIME32_2: Word = Word.of(0x85ebca77n);
export const PRIME32_3: Word = Word.of(0xc2b2ae3dn);
export const PRIME64_1: Word = Word.of(0x9e3779b185ebca87n);
export const PRIME64_2: Word = Word.of(0xc2b2ae3d27d4eb4fn);
export const PRIME64_3: Word = Word.of(0x165667b19e3779f9n);
export const PRIME64_4: Word = Word.of(0x85ebca77c2b2ae63n);
export const PRIME64_5: Word = Word.of(0x27d4eb2f165667c5n);
const PRIME_MX1 = Word.of(0x165667919e3779f9n);
export const PRIME_MX2: Word = Word.of(0x9fb21c651e98df25n);

/** Each class of lengths has a method of its own. */
export const MAX_SHORT_BYTES = 16;
export const MAX_SMALL_BYTES = 128;
export const MAX_MEDIUM_BYTES = 240;
/** Where in the secret a medium input's bytes after MAX_SMALL_BYTES are mixed, and its last 16. */
export const MEDIUM_REST_AT = 3;
export const MEDIUM_LAST_AT = 119;

export const SECRET: Slice = Slice.of(
  Buffer.from(
    [
      'b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f',
      'cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c',
      '3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8',
      'a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364',
      'eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e',
      '2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e',
    ].join(''),
    'hex',
  ),
);

/** By offset. */
const SECRET_WORDS = Array.from({ length: SECRET.length - 7 }, (_, at) =>
  Word.read(SECRET.block, SECRET.start + at),
);

export function secretAt(at: number): Word {
  return SECRET_WORDS[at];
}

/** Two words of the secret, made one. */
export function maskAt(at: number): Word {
  return secretAt(at).xor(secretAt(at + 8));
}

export function small(value: number): Word {
  return new Word(0, value | 0);
}

/** Of 16 bytes. */
export function mix(block: Block, at: number, secret: number): Word {
  const first = Word.read(block, at).xor(secretAt(secret));
  return first.timesFolded(Word.read(block, at + 8).xor(secretAt(secret + 8)));
}

export function avalanche(word: Word): Word {
  return word.xorShifted(37).times(PRIME_MX1).xorShifted(32);
}
