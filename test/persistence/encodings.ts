// Builds the bytes of snapshots and payloads from their small parts.

import { Crc64 } from '../../src/store/rdb/crc64';

export const bytes = (...parts) =>
  Buffer.concat(parts.map((it) => Buffer.from(typeof it === 'number' ? [it] : it, 'latin1')));
export const sized = (content) => bytes(content.length, content);
export const le32 = (value) => Buffer.from(new Uint32Array([value]).buffer);

export function seal(body, version = 9) {
  const covered = bytes(body, version, 0);
  return bytes(covered, new Crc64().update(covered).digest());
}

export function listpack(...elements) {
  const entries = bytes(
    ...elements.map((it) => (typeof it === 'number' ? [it, 1] : bytes(0x80 | it.length, it, it.length + 1))),
  );
  return sized(bytes(le32(7 + entries.length), elements.length, 0, entries, 0xff));
}
