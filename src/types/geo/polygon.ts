// Valkey's third shape. Its edges are straight on a flat map of longitude and latitude, so none crosses the date line.

import type { Position } from './geohash';
import { type Bounds, type Gauge, OUTSIDE, type Shape } from './shapes';
import { distanceBetween, RADIANS_PER_DEGREE } from './sphere';

/** The point of the sphere above the vertices' mean in space. */
function centroidOf(vertices: readonly Position[]): Position {
  let [x, y, z] = [0, 0, 0];
  for (const vertex of vertices) {
    const longitude = vertex.longitude * RADIANS_PER_DEGREE;
    const latitude = vertex.latitude * RADIANS_PER_DEGREE;
    x += Math.cos(latitude) * Math.cos(longitude);
    y += Math.cos(latitude) * Math.sin(longitude);
    z += Math.sin(latitude);
  }
  return {
    longitude: Math.atan2(y, x) / RADIANS_PER_DEGREE,
    latitude: Math.atan2(z, Math.hypot(x, y)) / RADIANS_PER_DEGREE,
  };
}

function boundsOf(vertices: readonly Position[]): Bounds {
  const bounds = { west: Infinity, east: -Infinity, south: Infinity, north: -Infinity };
  for (const { longitude, latitude } of vertices) {
    bounds.west = Math.min(bounds.west, longitude);
    bounds.east = Math.max(bounds.east, longitude);
    bounds.south = Math.min(bounds.south, latitude);
    bounds.north = Math.max(bounds.north, latitude);
  }
  return bounds;
}

/** Whether a line due east from the place meets the edge. */
function meetsEdge({ longitude, latitude }: Position, from: Position, to: Position): boolean {
  if (from.latitude > latitude === to.latitude > latitude) return false;
  const run = ((to.longitude - from.longitude) * (latitude - from.latitude)) / (to.latitude - from.latitude);
  return longitude < from.longitude + run;
}

export class Polygon implements Shape {
  readonly unit = 1;
  readonly reach: number;
  /** What distances are measured from. */
  readonly centre: Position;
  private readonly bounds: Bounds;

  constructor(readonly vertices: readonly Position[]) {
    this.centre = centroidOf(vertices);
    this.bounds = boundsOf(vertices);
    const { west, east, south, north } = this.bounds;
    const toCorner = (longitude: number, latitude: number): number =>
      distanceBetween(this.centre, { longitude, latitude });
    this.reach = Math.max(
      toCorner(west, south),
      toCorner(west, north),
      toCorner(east, south),
      toCorner(east, north),
    );
  }

  boundsAround(): Bounds {
    return this.bounds;
  }

  around(centre: Position): Gauge {
    return (place) => (this.contains(place) ? distanceBetween(centre, place) : OUTSIDE);
  }

  private contains(place: Position): boolean {
    const { vertices, bounds } = this;
    if (place.longitude > bounds.east || place.latitude < bounds.south || place.latitude > bounds.north)
      return false;
    let isInside = false;
    let previous = vertices[vertices.length - 1];
    for (const vertex of vertices) {
      if (meetsEdge(place, vertex, previous)) isInside = !isInside;
      previous = vertex;
    }
    return isInside;
  }
}
