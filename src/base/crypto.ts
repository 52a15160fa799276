import type { BinaryLike, Hash, HashOptions } from 'node:crypto';
import { once } from './once';

// What the server needs of node:crypto, which is slow to load and so is not imported.

const crypto = once(() => process.getBuiltinModule('node:crypto'));

export function createHash(algorithm: string, options?: HashOptions): Hash {
  return crypto().createHash(algorithm, options);
}

export function randomBytes(length: number): Buffer {
  return crypto().randomBytes(length);
}

export function timingSafeEqual(a: Buffer, b: Buffer): boolean {
  return crypto().timingSafeEqual(a, b);
}

/** Of a byte string. */
export function sha1Hex(text: string): string {
  return createHash('sha1').update(text, 'latin1').digest('hex');
}

export function hash(algorithm: string, data: BinaryLike, encoding: 'buffer'): Buffer {
  return crypto().hash(algorithm, data, encoding);
}
