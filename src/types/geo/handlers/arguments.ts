import { ReplyError } from '../../../base/errors';
import { INT32_MAX } from '../../../base/numbers/int64';
import { formatFixed } from '../../../base/numbers/printf';
import type { Args } from '../../../resp/args';
import { MAX_LATITUDE, MAX_LONGITUDE, type Position } from '../geohash';
import { Polygon } from '../polygon';
import { Box, Circle } from '../shapes';

const UNKNOWN_UNIT = new ReplyError('ERR unsupported unit provided. please use M, KM, FT, MI');
const BAD_RADIUS = new ReplyError('ERR need numeric radius');
const BAD_WIDTH = new ReplyError('ERR need numeric width');
const BAD_HEIGHT = new ReplyError('ERR need numeric height');
const NEGATIVE_RADIUS = new ReplyError('ERR radius cannot be negative');
const NEGATIVE_SIDE = new ReplyError('ERR height or width cannot be negative');
const BAD_VERTEX_COUNT = new ReplyError('ERR invalid number of vertices');
const TOO_FEW_VERTICES = new ReplyError('ERR GEOSEARCH BYPOLYGON must have at least 3 vertices');
const MIN_VERTICES = 3;

export function readPosition(args: Args, index: number): Position {
  const longitude = args.double(index);
  const latitude = args.double(index + 1);
  if (Math.abs(longitude) > MAX_LONGITUDE || Math.abs(latitude) > MAX_LATITUDE) {
    throw new ReplyError(
      `ERR invalid longitude,latitude pair ${formatFixed(longitude)},${formatFixed(latitude)}`,
    );
  }
  return { longitude, latitude };
}

/** Returns the unit's length in metres. */
export function readUnit(args: Args, index: number): number {
  if (args.is(index, 'M')) return 1;
  if (args.is(index, 'KM')) return 1000;
  if (args.is(index, 'FT')) return 0.3048;
  if (args.is(index, 'MI')) return 1609.34;
  throw UNKNOWN_UNIT;
}

/** Reads `radius unit`. */
export function readCircle(args: Args, index: number): Circle {
  const radius = args.double(index, BAD_RADIUS);
  if (radius < 0) throw NEGATIVE_RADIUS;
  return new Circle(radius, readUnit(args, index + 1));
}

/** Reads `width height unit`. */
export function readBox(args: Args, index: number): Box {
  const width = args.double(index, BAD_WIDTH);
  const height = args.double(index + 1, BAD_HEIGHT);
  if (width < 0 || height < 0) throw NEGATIVE_SIDE;
  return new Box(width, height, readUnit(args, index + 2));
}

/** Reads `num-vertices longitude latitude [longitude latitude ...]`. */
export function readPolygon(args: Args, index: number): Polygon {
  const count = args.integerBetween(index, -INT32_MAX - 1, INT32_MAX, BAD_VERTEX_COUNT);
  if (count < MIN_VERTICES || index + 2 * count >= args.count) throw TOO_FEW_VERTICES;
  return new Polygon(Array.from({ length: count }, (_, i) => readPosition(args, index + 1 + 2 * i)));
}
