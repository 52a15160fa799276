import { ReplyError } from '../../../base/errors';
import type { Effort } from './edge-tree';
import { type Ring, Where } from './ring';
import { type CoordinateSystem, coincide, runTogether, type Vertex, vertexAt } from './vertex';

/** Products of larger ones would overflow. */
const MAX_COORDINATE = 1e100;
const TRIANGLE = 3;
const SELF_INTERSECTING = 'invalid self-intersections';

function invalid(fault: string): ReplyError {
  return new ReplyError(`invalid geometry: Geometry has ${fault}`);
}

export function checkedVertex(x: number, y: number, system: CoordinateSystem): Vertex {
  if (Math.max(Math.abs(x), Math.abs(y)) > MAX_COORDINATE)
    throw invalid('point(s) with invalid coordinate(s)');
  return vertexAt(x, y, system);
}

/** A ring's corners, with none repeated. One that is left open is taken as closed. */
export function cornersOf(coordinates: readonly number[], system: CoordinateSystem): Vertex[] {
  const corners: Vertex[] = [];
  for (let i = 0; i < coordinates.length; i += 2) {
    const vertex = checkedVertex(coordinates[i], coordinates[i + 1], system);
    if (i === 0 || !coincide(vertex, corners[corners.length - 1])) corners.push(vertex);
  }
  const isClosed = corners.length > 0 && coincide(corners[0], corners[corners.length - 1]);
  if (isClosed) corners.pop();
  if (corners.length >= TRIANGLE) return corners;
  throw invalid(
    coordinates.length / 2 - Number(isClosed) < TRIANGLE ? 'too few points' : 'wrong topological dimension',
  );
}

/** OGC's rules: rings are simple, holes lie apart inside the outer ring, and they do not cut the area in two. */
export function checkPolygon(rings: readonly Ring[], effort: Effort): void {
  for (const ring of rings) checkSimple(ring, effort);
  const boxes = rings.map((ring) => ring.enclosure(effort));
  const contacts = new Contacts();
  for (let hole = 1; hole < rings.length; hole++) {
    for (let other = 0; other < hole; other++) {
      if (other > 0 && !boxes[hole].overlaps(boxes[other])) continue;
      const touches: Vertex[] = [];
      const course = rings[hole].courseThrough(rings[other], effort, (place) => touches.push(place));
      if (course & Where.Along || (course & Where.Inside && course & Where.Outside))
        throw invalid(SELF_INTERSECTING);
      if (other === 0 && course & Where.Outside)
        throw invalid('interior rings defined outside the outer boundary');
      if (other > 0 && (course | rings[other].courseThrough(rings[hole], effort)) & Where.Inside)
        throw invalid('nested interior rings');
      for (const place of touches) contacts.add(place, hole, other);
    }
  }
  if (contacts.formLoop) throw invalid('disconnected interior');
}

function checkSimple(ring: Ring, effort: Effort): void {
  if (ring.vertices.some((corner, i) => runTogether(corner, ring.vertex(i - 1), ring.vertex(i + 1))))
    throw invalid('spikes');
  ring.edges.pairs(ring.edges, effort, (one, other) => {
    if (one < other && (ring.crosses(one, ring, other) || ring.touches(one, ring, other).length > 0))
      throw invalid(SELF_INTERSECTING);
  });
}

/** Rings, by number, joined to the places where they touch. A loop of them fences off a part of the area. */
class Contacts {
  formLoop = false;

  private readonly links = new Set<string>();
  private readonly parents = new Map<string, string>();

  add({ x, y, z }: Vertex, ...rings: number[]): void {
    const place = `${x} ${y} ${z}`;
    for (const ring of rings) {
      if (this.links.has(`${ring}@${place}`)) continue;
      this.links.add(`${ring}@${place}`);
      const [one, other] = [this.rootOf(place), this.rootOf(String(ring))];
      if (one === other) this.formLoop = true;
      else this.parents.set(one, other);
    }
  }

  private rootOf(node: string): string {
    const parent = this.parents.get(node);
    if (parent === undefined) return node;
    const root = this.rootOf(parent);
    this.parents.set(node, root);
    return root;
  }
}
