import { ReplyError } from '../../../../base/errors';
import { decodeScore, type Position } from '../../../../types/geo/geohash';
import { distanceBetween } from '../../../../types/geo/sphere';
import { type PlainValue, toNumber } from '../value';
import { type BuiltIn, type BuiltIns, unary } from './built-in';

const CENTIMETRES = 100;
const LONGITUDE_AND_LATITUDE = /^([^ ,]*)[ ,] *(.*)$/s;

function numeric(compute: (value: number) => number): BuiltIn {
  return unary((value) => compute(toNumber(value) ?? NaN));
}

function positionAt(longitude: PlainValue, latitude: PlainValue): Position {
  return { longitude: toNumber(longitude) ?? NaN, latitude: toNumber(latitude) ?? NaN };
}

/** A number is a geohash. */
function positionOf(value: PlainValue): Position {
  if (typeof value === 'number') return decodeScore(value);
  if (typeof value !== 'string') return positionAt(null, null);
  const [, longitude, latitude] = LONGITUDE_AND_LATITUDE.exec(value) ?? [];
  const position = positionAt(longitude, latitude);
  if (Number.isNaN(position.longitude + position.latitude)) throw new ReplyError('Invalid geo string');
  return position;
}

/** Each of the two places is one argument or a pair of them. */
function geodistance(args: readonly PlainValue[]): number {
  const startsWithPair = args.length === 4 || (args.length === 3 && toNumber(args[0]) !== undefined);
  const from = startsWithPair ? positionAt(args[0], args[1]) : positionOf(args[0]);
  const rest = args.slice(startsWithPair ? 2 : 1);
  const to = rest.length === 2 ? positionAt(rest[0], rest[1]) : positionOf(rest[0]);
  return Math.round(distanceBetween(from, to) * CENTIMETRES) / CENTIMETRES;
}

export const NUMBER_FUNCTIONS: BuiltIns = {
  abs: numeric(Math.abs),
  ceil: numeric(Math.ceil),
  exp: numeric(Math.exp),
  floor: numeric(Math.floor),
  log: numeric(Math.log),
  log2: numeric(Math.log2),
  sqrt: numeric(Math.sqrt),
  geodistance: { arity: [2, 4], call: geodistance },
  to_number: unary((value) => {
    const number = toNumber(value);
    if (number !== undefined) return number;
    throw new ReplyError(
      `to_number: cannot convert string '${typeof value === 'string' ? value : '(null)'}'`,
    );
  }),
};
