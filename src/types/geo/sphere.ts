// Distances in metres, on the sphere that Redis takes the Earth to be.

import type { Position } from './geohash';

export const EARTH_RADIUS = 6372797.560856;
export const RADIANS_PER_DEGREE: number = Math.PI / 180;

export function meridianDistance(fromLatitude: number, toLatitude: number): number {
  return EARTH_RADIUS * Math.abs(toLatitude * RADIANS_PER_DEGREE - fromLatitude * RADIANS_PER_DEGREE);
}

/** By the haversine formula. */
export function distanceBetween(from: Position, to: Position): number {
  const across = Math.sin((to.longitude * RADIANS_PER_DEGREE - from.longitude * RADIANS_PER_DEGREE) / 2);
  if (across === 0) return meridianDistance(from.latitude, to.latitude);
  const fromLatitude = from.latitude * RADIANS_PER_DEGREE;
  const toLatitude = to.latitude * RADIANS_PER_DEGREE;
  const along = Math.sin((toLatitude - fromLatitude) / 2);
  const haversine = along * along + Math.cos(fromLatitude) * Math.cos(toLatitude) * across * across;
  // Between opposite points, rounding can push it past 1.
  return 2 * EARTH_RADIUS * Math.asin(Math.min(1, Math.sqrt(haversine)));
}
