/** RedisBloom's name in MODULE LIST. */
export const MODULE_NAME = 'bf';

/** RedisBloom's module types, with the versions that 8.6 writes. TYPE gives the same names. */
export const RECORDS = {
  bloom: { name: 'MBbloom--', version: 4 },
  cuckoo: { name: 'MBbloomCF', version: 4 },
  countMin: { name: 'CMSk-TYPE', version: 0 },
  topK: { name: 'TopK-TYPE', version: 0 },
  tDigest: { name: 'TDIS-TYPE', version: 0 },
} as const;
