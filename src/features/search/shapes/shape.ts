import { Box, Effort } from './edge-tree';
import { Ring } from './ring';
import { checkedVertex, checkPolygon, cornersOf } from './validity';
import { type CoordinateSystem, type Vertex, vertexAt } from './vertex';
import { parseWkt } from './wkt';

export interface Polygon {
  readonly shell: Ring;
  readonly holes: readonly Ring[];
}

export type Shape = Vertex | Polygon;

export function isPolygon(shape: Shape): shape is Polygon {
  return 'shell' in shape;
}

/** Reads well-known text. A `ReplyError` says what is wrong with the text or the shape. */
export function parseShape(text: string, system: CoordinateSystem): Shape {
  const outline = parseWkt(text);
  if ('point' in outline) return checkedVertex(outline.point[0], outline.point[1], system);
  const polygon = polygonOf(outline.rings, system);
  checkPolygon([polygon.shell, ...polygon.holes], new Effort());
  return polygon;
}

/** The same for text that `parseShape` has taken before. */
export function reopenShape(text: string, system: CoordinateSystem): Shape {
  const outline = parseWkt(text);
  return 'point' in outline
    ? vertexAt(outline.point[0], outline.point[1], system)
    : polygonOf(outline.rings, system);
}

function polygonOf(
  [outer = [], ...inner]: readonly (readonly number[])[],
  system: CoordinateSystem,
): Polygon {
  const [shell, ...holes] = [outer, ...inner].map((ring) => new Ring(cornersOf(ring, system), system));
  return { shell, holes };
}

/** Shapes that meet have boxes that overlap, on each axis. FLAT ones need no z, and SPHERICAL ones lie in -2 to 2. */
export function boxOf(shape: Shape): Box {
  return isPolygon(shape) ? shape.shell.enclosure(new Effort()) : new Box().add(shape);
}
