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

/** A whole file, with no checksum. */
export const fileOf = (signature, ...records) => bytes(signature, ...records, 0xff, Buffer.alloc(8));

const NAME_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const nameBits = (name) =>
  [...name].reduce((bits, it) => bits * 64n + BigInt(NAME_CHARACTERS.indexOf(it)), 0n);

export const moduleId = (name, version = 1) =>
  bytes(0x81, Buffer.from(new BigUint64Array([(nameBits(name) << 10n) + BigInt(version)]).buffer).reverse());

/** One class of metadata, which holds an integer, a string, a float and a double. */
export const keyMetadata = (name, mayBeIgnored) =>
  bytes(
    243,
    1,
    le32(Number(nameBits(name)) * 256 + Number(mayBeIgnored)),
    2,
    7,
    5,
    sized('x'),
    3,
    le32(0),
    4,
    Buffer.alloc(8),
    0,
  );

/** Redis 8.10's forms of the hash with the fields a and b, which hold 1 and two. */
export const TEMPLATE_PAYLOADS = [
  bytes(29, 0, listpack('a', 'b'), listpack(5, 1, 'two')),
  bytes(29, 1, 2, sized('a'), sized('b'), listpack(0, 1, 'two')),
  bytes(31, 0, listpack('a', 'b'), 0xc0, 1, sized('two')),
  bytes(31, 1, 2, sized('a'), sized('b'), 0xc0, 1, sized('two')),
];

export const TEMPLATE_RECORDS = bytes(
  ...[242, 5, 2, sized('a'), sized('b')],
  ...[242, 0, 1, sized('other')],
  ...[30, sized('packed'), listpack(5, 1, 'two')],
  ...[32, sized('plain'), 5, 0xc0, 1, sized('two')],
);
