// Both coordinate systems share one geometry, by seeing a place as a direction in space. A FLAT place is (x, y, 1)
// and a SPHERICAL one is a point of the unit sphere. Either way an edge lies in a plane through the origin, so a
// determinant says on which side of it a place is: edges are straight lines in one system, great circles in the other.

import { RADIANS_PER_DEGREE } from '../../../types/geo/sphere';

export type CoordinateSystem = 'FLAT' | 'SPHERICAL';

export interface Vertex {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** How far rounding may have moved a coordinate, relative to the largest. Decimals that lie on a line then do so here. */
const TOLERANCE = 8 * Number.EPSILON;

export function vertexAt(x: number, y: number, system: CoordinateSystem): Vertex {
  if (system === 'FLAT') return { x, y, z: 1 };
  const [longitude, latitude] = [(x % 360) * RADIANS_PER_DEGREE, (y % 360) * RADIANS_PER_DEGREE];
  const radius = Math.cos(latitude);
  return { x: radius * Math.cos(longitude), y: radius * Math.sin(longitude), z: Math.sin(latitude) };
}

export function slackOf({ x, y }: Vertex): number {
  return TOLERANCE * Math.max(1, Math.abs(x), Math.abs(y));
}

/** Along the axes. */
function span(from: Vertex, to: Vertex): number {
  return Math.abs(to.x - from.x) + Math.abs(to.y - from.y) + Math.abs(to.z - from.z);
}

export function coincide(one: Vertex, other: Vertex): boolean {
  return span(one, other) <= slackOf(one);
}

export function dot(one: Vertex, other: Vertex): number {
  return one.x * other.x + one.y * other.y + one.z * other.z;
}

export function cross(one: Vertex, other: Vertex): Vertex {
  return {
    x: one.y * other.z - one.z * other.y,
    y: one.z * other.x - one.x * other.z,
    z: one.x * other.y - one.y * other.x,
  };
}

export function minus(one: Vertex, other: Vertex): Vertex {
  return { x: one.x - other.x, y: one.y - other.y, z: one.z - other.z };
}

/** Positive if the three turn left. Taking differences first keeps small shapes far from the origin precise. */
export function determinant(from: Vertex, to: Vertex, place: Vertex): number {
  return dot(from, cross(minus(to, from), minus(place, from)));
}

/** 1 for a place to the left of the line, -1 to its right, and 0 on it. */
export function sideOf(from: Vertex, to: Vertex, place: Vertex): number {
  const turn = determinant(from, to, place);
  const slack = Math.max(slackOf(from), slackOf(to), slackOf(place)) * (span(from, to) + span(from, place));
  return Math.abs(turn) <= slack ? 0 : Math.sign(turn);
}

/** For a place on the edge's line: whether it is on the edge, ends included. */
export function isBetween(from: Vertex, to: Vertex, place: Vertex): boolean {
  return dot(minus(place, from), minus(place, to)) < 0 || coincide(place, from) || coincide(place, to);
}

/** Whether the edges from `start` to the two others set out the same way. */
export function runTogether(start: Vertex, one: Vertex, other: Vertex): boolean {
  return sideOf(start, one, other) === 0 && (isBetween(start, one, other) || isBetween(start, other, one));
}
