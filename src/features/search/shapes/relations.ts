import { Effort } from './edge-tree';
import { type Ring, Where } from './ring';
import { isPolygon, type Polygon, type Shape } from './shape';
import { coincide, type Vertex } from './vertex';

export type Relation = 'WITHIN' | 'CONTAINS' | 'INTERSECTS' | 'DISJOINT';

/** Whether "`shape` RELATION `other`" is true. It throws a `ReplyError` if the two are too intricate to tell. */
export function relates(shape: Shape, relation: Relation, other: Shape): boolean {
  const effort = new Effort();
  if (relation === 'WITHIN') return isWithin(shape, other, effort);
  if (relation === 'CONTAINS') return isWithin(other, shape, effort);
  return intersect(shape, other, effort) === (relation === 'INTERSECTS');
}

function locate(place: Vertex, { shell, holes }: Polygon, effort: Effort): Where {
  const where = shell.locate(place, effort);
  if (where !== Where.Inside) return where;
  for (const hole of holes) {
    const inHole = hole.locate(place, effort);
    if (inHole !== Where.Outside) return inHole === Where.Inside ? Where.Outside : inHole;
  }
  return Where.Inside;
}

function isEnclosed(ring: Ring, by: Ring, effort: Effort): boolean {
  return (ring.courseThrough(by, effort) & Where.Outside) === 0;
}

/** Whether the two rings' insides have nothing in common. */
function areApart(one: Ring, other: Ring, effort: Effort): boolean {
  const course = one.courseThrough(other, effort);
  return (course & Where.Outside) !== 0 && ((course | other.courseThrough(one, effort)) & Where.Inside) === 0;
}

/** A polygon may share its outline with one that it is within, but a point on the outline is not within. Nothing is within a point. */
function isWithin(inner: Shape, outer: Shape, effort: Effort): boolean {
  if (!isPolygon(outer)) return false;
  if (!isPolygon(inner)) return locate(inner, outer, effort) === Where.Inside;
  const avoids = (hole: Ring): boolean =>
    areApart(hole, inner.shell, effort) || inner.holes.some((own) => isEnclosed(hole, own, effort));
  return isEnclosed(inner.shell, outer.shell, effort) && outer.holes.every(avoids);
}

function intersect(one: Shape, other: Shape, effort: Effort): boolean {
  if (!isPolygon(one))
    return isPolygon(other) ? locate(one, other, effort) !== Where.Outside : coincide(one, other);
  if (!isPolygon(other)) return intersect(other, one, effort);
  return reaches(one.shell, other, effort) || reaches(other.shell, one, effort);
}

/** Whether any of the ring lies on the polygon. */
function reaches(ring: Ring, { shell, holes }: Polygon, effort: Effort): boolean {
  return (
    ring.courseThrough(shell, effort) !== Where.Outside &&
    holes.every((hole) => ring.courseThrough(hole, effort) !== Where.Inside)
  );
}
