// A place is a member of a sorted set whose score is a geohash: the map is cut into a grid of 2^26 columns and
// as many rows, and the bits of a cell's column and row are interleaved. A cell of a coarser grid is then one
// run of scores. The arithmetic keeps Redis's order of operations, so that it rounds the same way.

export interface Position {
  readonly longitude: number;
  readonly latitude: number;
}

export const MAX_LONGITUDE = 180;
/** Where the Web Mercator projection ends. */
export const MAX_LATITUDE = 85.05112878;
export const FINEST_LEVEL = 26;

const FINEST_CELLS = 1 << FINEST_LEVEL;
const WORD_RANGE = 2 ** 32;
const MAX_HASH = 2 ** 64 - 2 ** 11;

/** One direction of a grid with `cells` cells, which runs from `-limit` to `limit` degrees. */
export function cellOf(degrees: number, limit: number, cells: number): number {
  return Math.floor(((degrees + limit) / (2 * limit)) * cells);
}

/** Where the cell starts, in degrees. */
export function edgeOf(cell: number, limit: number, cells: number): number {
  return (cell / cells) * (2 * limit) - limit;
}

function middleOf(cell: number, limit: number): number {
  const middle = (edgeOf(cell, limit, FINEST_CELLS) + edgeOf(cell + 1, limit, FINEST_CELLS)) / 2;
  return Math.min(limit, middle);
}

/** Moves the low 16 bits to the even places. */
function spread(word: number): number {
  let bits = word & 0xffff;
  bits = (bits | (bits << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

/** The inverse of `spread`. */
function gather(word: number): number {
  let bits = word & 0x55555555;
  bits = (bits | (bits >>> 1)) & 0x33333333;
  bits = (bits | (bits >>> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >>> 4)) & 0x00ff00ff;
  return (bits | (bits >>> 8)) & 0xffff;
}

export function interleave(column: number, row: number): number {
  const high = (spread(column >>> 16) << 1) | spread(row >>> 16);
  const low = (spread(column) << 1) | spread(row);
  return high * WORD_RANGE + (low >>> 0);
}

export function encodeScore({ longitude, latitude }: Position): number {
  return interleave(
    cellOf(longitude, MAX_LONGITUDE, FINEST_CELLS),
    cellOf(latitude, MAX_LATITUDE, FINEST_CELLS),
  );
}

/** The middle of the score's cell. Any score gives a position, since ZADD can write to the same key. */
export function decodeScore(score: number): Position {
  const hash = Math.min(MAX_HASH, Math.max(0, score));
  const high = (hash / WORD_RANGE) | 0;
  const low = hash | 0;
  return {
    longitude: middleOf(((gather(high >>> 1) << 16) | gather(low >>> 1)) >>> 0, MAX_LONGITUDE),
    latitude: middleOf(((gather(high) << 16) | gather(low)) >>> 0, MAX_LATITUDE),
  };
}

const BASE32 = '0123456789bcdefghjkmnpqrstuvwxyz';
const POLE_LATITUDE = 90;
const TEXT_DIGITS = 10;
/** Ten digits take 50 of a hash's 52 bits. */
const UNUSED_RANGE = 4;

/** The usual text form, whose grid reaches the poles. Redis pads it to eleven digits with a zero. */
export function geohashText({ longitude, latitude }: Position): string {
  const column = cellOf(longitude, MAX_LONGITUDE, FINEST_CELLS) % FINEST_CELLS;
  let rest = Math.floor(interleave(column, cellOf(latitude, POLE_LATITUDE, FINEST_CELLS)) / UNUSED_RANGE);
  let text = '0';
  for (let i = 0; i < TEXT_DIGITS; i++) {
    const higher = Math.floor(rest / BASE32.length);
    text = BASE32[rest - higher * BASE32.length] + text;
    rest = higher;
  }
  return text;
}
