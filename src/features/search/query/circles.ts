import { ReplyError } from '../../../base/errors';
import type { Radius } from './nodes';

export const METRES_PER_UNIT: Readonly<Record<string, number>> = { m: 1, km: 1000, mi: 1609.34, ft: 0.3048 };

export function isUnit(unit: string): boolean {
  return Object.hasOwn(METRES_PER_UNIT, unit.toLowerCase());
}

export function circleOf(longitude: number, latitude: number, radius: number, unit: string): Radius {
  if (!isUnit(unit)) throw new ReplyError('Invalid GeoFilter unit');
  if (Math.abs(latitude) > 90 || Math.abs(longitude) > 180) throw new ReplyError('Invalid GeoFilter lat/lon');
  if (radius <= 0) throw new ReplyError('Invalid GeoFilter radius');
  return { longitude, latitude, radius, unit: unit.toLowerCase() };
}
