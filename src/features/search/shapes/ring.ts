import { Box, EdgeTree, type Effort } from './edge-tree';
import {
  type CoordinateSystem,
  coincide,
  cross,
  determinant,
  dot,
  isBetween,
  minus,
  runTogether,
  sideOf,
  type Vertex,
  vertexAt,
} from './vertex';

/** Where a place is, or where the parts of a ring are, as seen from a ring. */
export enum Where {
  Inside = 1,
  Outside = 2,
  /** At a point of the ring. */
  Touching = 4,
  /** On a stretch of it. */
  Along = 8,
}

/** Rays go here: infinitely far to the right, or to a spot on the sphere that nobody's edge passes through. */
const BEACONS: Readonly<Record<CoordinateSystem, Vertex>> = {
  FLAT: { x: 1, y: 0, z: 0 },
  SPHERICAL: vertexAt(-123.392918273645, -48.876657483921, 'SPHERICAL'),
};

const HEMISPHERE = 2 * Math.PI;

/** The sphere's outermost points, where an area can reach further than its outline. */
const EXTREMES: readonly Vertex[] = [-1, 1].flatMap((end) => [
  { x: end, y: 0, z: 0 },
  { x: 0, y: end, z: 0 },
  { x: 0, y: 0, z: end },
]);

/** Of the side that does not hold the beacon; positive if that is the left. */
function signedArea(vertices: readonly Vertex[], system: CoordinateSystem): number {
  const { x, y, z } = BEACONS.SPHERICAL;
  const apex = system === 'FLAT' ? vertices[0] : { x: -x, y: -y, z: -z };
  let area = 0;
  vertices.forEach((from, i) => {
    const to = vertices[(i + 1) % vertices.length];
    const turn = determinant(from, to, apex);
    area +=
      system === 'FLAT'
        ? turn / 2
        : 2 * Math.atan2(turn, 1 + dot(apex, from) + dot(from, to) + dot(to, apex));
  });
  return area;
}

/** A closed line, which runs with its inside on the left. On the sphere, the inside is the smaller side. */
export class Ring {
  readonly edges: EdgeTree;

  private readonly holdsBeacon: boolean;

  /** Takes three or more vertices in either direction, without the first again at the end. */
  constructor(
    readonly vertices: Vertex[],
    private readonly system: CoordinateSystem,
  ) {
    const area = signedArea(vertices, system);
    this.holdsBeacon = system === 'SPHERICAL' && Math.abs(area) > HEMISPHERE;
    if (area < 0 !== this.holdsBeacon) vertices.reverse();
    this.edges = new EdgeTree(vertices, system);
  }

  /** From -1 on. Edge `n` starts at vertex `n`. */
  vertex(index: number): Vertex {
    return this.vertices[(index + this.vertices.length) % this.vertices.length];
  }

  /** Around the ring and its inside. */
  enclosure(effort: Effort): Box {
    const box = new Box().addBox(this.edges.box);
    if (this.system === 'SPHERICAL')
      for (const extreme of EXTREMES) if (this.locate(extreme, effort) === Where.Inside) box.add(extreme);
    return box;
  }

  /** Counts the edges that the ray from the place to the beacon crosses. */
  locate(place: Vertex, effort: Effort): Where {
    const beacon = BEACONS[this.system];
    const normal = cross(place, beacon);
    let isInside = this.holdsBeacon;
    let isTouching = false;
    this.edges.search(
      effort,
      (box) => box.meetsPlane(normal),
      (edge) => {
        const [from, to] = [this.vertex(edge), this.vertex(edge + 1)];
        if (this.edgeHolds(edge, place)) isTouching = true;
        const endsLeft = dot(normal, minus(to, place)) > 0;
        if (endsLeft === dot(normal, minus(from, place)) > 0) return;
        const side = sideOf(from, to, place);
        const beaconSide = Math.sign(dot(beacon, cross(from, minus(to, from))));
        if (side === (endsLeft ? 1 : -1) && beaconSide === -side) isInside = !isInside;
      },
    );
    if (isTouching) return Where.Touching;
    return isInside ? Where.Inside : Where.Outside;
  }

  /** Where the parts of this ring are, as seen from the other. */
  courseThrough(other: Ring, effort: Effort, onTouch?: (place: Vertex) => void): Where {
    let course = 0;
    this.edges.pairs(other.edges, effort, (own, others) => {
      if (this.crosses(own, other, others)) course |= Where.Inside | Where.Outside | Where.Touching;
      for (const place of this.touches(own, other, others)) {
        course |= Where.Touching | other.heading(others, place, this.vertex(own + 1));
        onTouch?.(place);
      }
    });
    return course || other.locate(this.vertices[0], effort);
  }

  /** Whether an edge passes from one side of the other ring's edge to its other side. */
  crosses(own: number, other: Ring, others: number): boolean {
    const [a, b, c, d] = [
      this.vertex(own),
      this.vertex(own + 1),
      other.vertex(others),
      other.vertex(others + 1),
    ];
    const side = sideOf(a, b, c);
    // Two great circles meet twice; only with these signs do both edges hold the same meeting.
    return side !== 0 && sideOf(a, b, d) === -side && sideOf(c, d, a) === -side && sideOf(c, d, b) === side;
  }

  /** The starts of the two edges that lie on the other of them. */
  touches(own: number, other: Ring, others: number): Vertex[] {
    const [start, otherStart] = [this.vertex(own), other.vertex(others)];
    const places = other.edgeHolds(others, start) ? [start] : [];
    if (this.edgeHolds(own, otherStart)) places.push(otherStart);
    return places;
  }

  /** An edge's end belongs to the next edge. */
  private edgeHolds(edge: number, place: Vertex): boolean {
    const [from, to] = [this.vertex(edge), this.vertex(edge + 1)];
    return sideOf(from, to, place) === 0 && isBetween(from, to, place) && !coincide(place, to);
  }

  /** Where a line goes that sets out from a place on one of the edges. */
  private heading(edge: number, place: Vertex, toward: Vertex): Where {
    const before = this.vertex(coincide(place, this.vertex(edge)) ? edge - 1 : edge);
    const after = this.vertex(edge + 1);
    if (runTogether(place, before, toward) || runTogether(place, after, toward)) return Where.Along;
    const leftOfArrival = sideOf(before, place, toward) > 0;
    const leftOfDeparture = sideOf(place, after, toward) > 0;
    const isConvex = sideOf(before, place, after) > 0;
    const isInside = isConvex ? leftOfArrival && leftOfDeparture : leftOfArrival || leftOfDeparture;
    return isInside ? Where.Inside : Where.Outside;
  }
}
