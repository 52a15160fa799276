import type { Position } from './geohash';
import { distanceBetween, meridianDistance } from './sphere';

export const OUTSIDE = -1;

/** An area to search, around a centre. Lengths are in metres. */
export interface Shape {
  readonly halfWidth: number;
  readonly halfHeight: number;
  /** From the centre to the farthest point. */
  readonly reach: number;
  /** The length of the unit that the request used, and that its reply uses. */
  readonly unit: number;
  /** The place's distance from the centre, or OUTSIDE. */
  measure(centre: Position, place: Position): number;
}

/** Keeps the shortcut below clear of the rounding in a full distance. */
const SHORTCUT_MARGIN = 1.000001;

export class Circle implements Shape {
  readonly halfWidth: number;
  readonly halfHeight: number;
  readonly reach: number;

  constructor(
    radius: number,
    readonly unit: number,
  ) {
    this.reach = radius * unit;
    this.halfWidth = this.reach;
    this.halfHeight = this.reach;
  }

  measure(centre: Position, place: Position): number {
    // Many candidates are too far north or south, which takes no trigonometry to see.
    if (meridianDistance(centre.latitude, place.latitude) > this.reach * SHORTCUT_MARGIN) return OUTSIDE;
    const distance = distanceBetween(centre, place);
    return distance > this.reach ? OUTSIDE : distance;
  }
}

export class Box implements Shape {
  readonly halfWidth: number;
  readonly halfHeight: number;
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

  measure(centre: Position, place: Position): number {
    if (meridianDistance(place.latitude, centre.latitude) > this.halfHeight) return OUTSIDE;
    const abreast = { longitude: centre.longitude, latitude: place.latitude };
    return distanceBetween(place, abreast) > this.halfWidth ? OUTSIDE : distanceBetween(centre, place);
  }
}
