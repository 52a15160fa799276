import type { Position } from './geohash';
import { distanceBetween, EARTH_RADIUS, meridianDistance, RADIANS_PER_DEGREE } from './sphere';

export const OUTSIDE = -1;

/** In degrees. They may lie beyond the edges of the map. */
export interface Bounds {
  readonly west: number;
  readonly east: number;
  readonly south: number;
  readonly north: number;
}

/** An area to search, around a centre. Lengths are in metres. */
export interface Shape {
  /** From the centre to the farthest point. */
  readonly reach: number;
  /** The length of the unit that the request used, and that its reply uses. */
  readonly unit: number;
  boundsAround(centre: Position): Bounds;
  around(centre: Position): Gauge;
}

/** Gives a place's distance from the centre, or OUTSIDE. */
export type Gauge = (place: Position) => number;

/** Keeps a circle's shortcut clear of the rounding in a full distance, in metres. */
const SHORTCUT_MARGIN = 0.001;

/** No more than the square of the sine of half the angle, for angles up to a full turn. */
function haversineAtLeast(degrees: number): number {
  const half = (Math.abs(degrees) * RADIANS_PER_DEGREE) / 2;
  const sine = Math.max(0, half - half * half * half * (1 / 6));
  return sine * sine;
}

function boundsOf({ longitude, latitude }: Position, halfWidth: number, halfHeight: number): Bounds {
  const along = halfHeight / EARTH_RADIUS / RADIANS_PER_DEGREE;
  // The shape spans the most longitude at its edge nearer to the pole.
  const parallel = Math.cos((Math.abs(latitude) + along) * RADIANS_PER_DEGREE);
  const across = halfWidth / EARTH_RADIUS / parallel / RADIANS_PER_DEGREE;
  return {
    west: longitude - across,
    east: longitude + across,
    south: latitude - along,
    north: latitude + along,
  };
}

export class Circle implements Shape {
  readonly reach: number;

  constructor(
    radius: number,
    readonly unit: number,
  ) {
    this.reach = radius * unit;
  }

  boundsAround(centre: Position): Bounds {
    return boundsOf(centre, this.reach, this.reach);
  }

  around(centre: Position): Gauge {
    // Most candidates are outside, and a lower bound on the haversine shows that with no trigonometry.
    const angle = Math.min(Math.PI, (this.reach + SHORTCUT_MARGIN) / EARTH_RADIUS);
    const latitude = Math.abs(centre.latitude) * RADIANS_PER_DEGREE;
    const narrowing = Math.cos(latitude) * Math.cos(Math.min(Math.PI / 2, latitude + angle));
    const limit = Math.sin(angle / 2) ** 2;
    return (place) => {
      const along = haversineAtLeast(place.latitude - centre.latitude);
      if (along + narrowing * haversineAtLeast(place.longitude - centre.longitude) > limit) return OUTSIDE;
      const distance = distanceBetween(centre, place);
      return distance > this.reach ? OUTSIDE : distance;
    };
  }
}

export class Box implements Shape {
  private readonly halfWidth: number;
  private readonly halfHeight: number;
  readonly reach: number;

  constructor(
    width: number,
    height: number,
    readonly unit: number,
  ) {
    this.halfWidth = (width / 2) * unit;
    this.halfHeight = (height / 2) * unit;
    this.reach = Math.sqrt((width / 2) ** 2 + (height / 2) ** 2) * unit;
  }

  boundsAround(centre: Position): Bounds {
    return boundsOf(centre, this.halfWidth, this.halfHeight);
  }

  around(centre: Position): Gauge {
    return (place) => {
      if (meridianDistance(place.latitude, centre.latitude) > this.halfHeight) return OUTSIDE;
      const abreast = { longitude: centre.longitude, latitude: place.latitude };
      return distanceBetween(place, abreast) > this.halfWidth ? OUTSIDE : distanceBetween(centre, place);
    };
  }
}
