/** How many of its 32 bits are set. */
export function countBitsInWord(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The position of its lowest bit. The word must not be 0. */
export function trailingZeros(word: number): number {
  return 31 - Math.clz32(word & -word);
}
