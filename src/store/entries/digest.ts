import type { Slice } from '../../base/bytes/slice';
import { hash } from '../../base/crypto';

const SHA1_BYTES = 20;

/** A fingerprint of data, built as Redis builds that of DEBUG DIGEST. Text is a byte string. */
export class Digest {
  bytes: Buffer = Buffer.alloc(SHA1_BYTES);

  /** For parts whose order does not matter. */
  add(part: Slice | Digest | Buffer | string): this {
    const sum = hash('sha1', toBytes(part), 'buffer');
    for (let i = 0; i < SHA1_BYTES; i++) this.bytes[i] ^= sum[i];
    return this;
  }

  /** For parts whose order does. */
  mix(part: Slice | Buffer | string): this {
    this.bytes = hash('sha1', this.add(part).bytes, 'buffer');
    return this;
  }

  mixNumber(number: number): this {
    const bytes = Buffer.alloc(4);
    bytes.writeUInt32BE(number);
    return this.mix(bytes);
  }
}

function toBytes(part: Slice | Digest | Buffer | string): Buffer {
  if (typeof part === 'string') return Buffer.from(part, 'latin1');
  if (part instanceof Digest) return part.bytes;
  return Buffer.isBuffer(part) ? part : part.view();
}
