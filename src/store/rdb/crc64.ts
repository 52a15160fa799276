// CRC-64 with the Jones polynomial, as Redis uses it: reflected, starting from 0. It takes eight bytes a round,
// and keeps each 64-bit value as two 32-bit halves.

import { Block } from '../../base/bytes/block';
import { once } from '../../base/once';
import { CHECKSUM_BYTES } from './format';

const POLYNOMIAL_HIGH = 0x95ac9329;
const POLYNOMIAL_LOW = 0xac4bc9b5;
const ROUND_BYTES = 8;
/** A table has a low and a high half for each value of a byte. */
const TABLE_LENGTH = 512;

/** Table n has the effect of a byte that n more bytes follow. */
const tables = once(buildTables);

function buildTables(): Int32Array {
  const built = new Int32Array(ROUND_BYTES * TABLE_LENGTH);
  for (let byte = 0; byte < 256; byte++) {
    let low = byte;
    let high = 0;
    for (let table = 0; table < ROUND_BYTES; table++) {
      for (let bit = 0; bit < 8; bit++) {
        const carry = -(low & 1);
        low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & carry);
        high = (high >>> 1) ^ (POLYNOMIAL_HIGH & carry);
      }
      built[table * TABLE_LENGTH + byte * 2] = low;
      built[table * TABLE_LENGTH + byte * 2 + 1] = high;
    }
  }
  return built;
}

function rowOf(table: number, byte: number): number {
  return table * TABLE_LENGTH + ((byte & 0xff) << 1);
}

export class Crc64 {
  private readonly tables = tables();
  private low = 0;
  private high = 0;

  update(bytes: Buffer): this {
    const roundedLength = bytes.length - (bytes.length % ROUND_BYTES);
    this.addRounds(new Block(bytes), roundedLength);
    for (let at = roundedLength; at < bytes.length; at++) this.addByte(bytes[at]);
    return this;
  }

  digest(): Buffer {
    const bytes = Buffer.alloc(CHECKSUM_BYTES);
    bytes.writeInt32LE(this.low, 0);
    bytes.writeInt32LE(this.high, 4);
    return bytes;
  }

  private addRounds(block: Block, length: number): void {
    const t = this.tables;
    let low = this.low | 0;
    let high = this.high | 0;
    for (let at = 0; at < length; at += ROUND_BYTES) {
      const first = low ^ block.getInt32(at, true);
      const second = high ^ block.getInt32(at + 4, true);
      const a = rowOf(7, first);
      const b = rowOf(6, first >>> 8);
      const c = rowOf(5, first >>> 16);
      const d = rowOf(4, first >>> 24);
      const e = rowOf(3, second);
      const f = rowOf(2, second >>> 8);
      const g = rowOf(1, second >>> 16);
      const h = rowOf(0, second >>> 24);
      low = t[a] ^ t[b] ^ t[c] ^ t[d] ^ t[e] ^ t[f] ^ t[g] ^ t[h];
      high = t[a + 1] ^ t[b + 1] ^ t[c + 1] ^ t[d + 1] ^ t[e + 1] ^ t[f + 1] ^ t[g + 1] ^ t[h + 1];
    }
    this.low = low;
    this.high = high;
  }

  private addByte(byte: number): void {
    const row = rowOf(0, this.low ^ byte);
    this.low = ((this.low >>> 8) | (this.high << 24)) ^ this.tables[row];
    this.high = (this.high >>> 8) ^ this.tables[row + 1];
  }
}
