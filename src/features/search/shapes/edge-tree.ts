import { ReplyError } from '../../../base/errors';
import { type CoordinateSystem, dot, minus, slackOf, type Vertex } from './vertex';

/** Real outlines need a few dozen steps for each edge. Only one that is made to be slow needs more. */
const MAX_STEPS = 20_000_000;
const TOO_INTRICATE = new ReplyError('geometry is too intricate: too many of its edges lie close together');

/** Bounds the work of checking one shape, or of relating two. */
export class Effort {
  private steps = 0;

  step(): void {
    if (++this.steps > MAX_STEPS) throw TOO_INTRICATE;
  }
}

export class Box {
  minX: number = Infinity;
  minY: number = Infinity;
  minZ: number = Infinity;
  maxX: number = -Infinity;
  maxY: number = -Infinity;
  maxZ: number = -Infinity;

  add(vertex: Vertex, margin = 0): this {
    const reach = margin + slackOf(vertex);
    this.minX = Math.min(this.minX, vertex.x - reach);
    this.minY = Math.min(this.minY, vertex.y - reach);
    this.minZ = Math.min(this.minZ, vertex.z - reach);
    this.maxX = Math.max(this.maxX, vertex.x + reach);
    this.maxY = Math.max(this.maxY, vertex.y + reach);
    this.maxZ = Math.max(this.maxZ, vertex.z + reach);
    return this;
  }

  addBox({ minX, minY, minZ, maxX, maxY, maxZ }: Box): this {
    return this.add({ x: minX, y: minY, z: minZ }).add({ x: maxX, y: maxY, z: maxZ });
  }

  overlaps(other: Box): boolean {
    if (this.minX > other.maxX || this.maxX < other.minX) return false;
    return (
      this.minY <= other.maxY && this.maxY >= other.minY && this.minZ <= other.maxZ && this.maxZ >= other.minZ
    );
  }

  /** Whether the plane through the origin with this normal passes through the box. */
  meetsPlane({ x, y, z }: Vertex): boolean {
    const middle = x * (this.minX + this.maxX) + y * (this.minY + this.maxY) + z * (this.minZ + this.maxZ);
    const reach =
      Math.abs(x) * (this.maxX - this.minX) +
      Math.abs(y) * (this.maxY - this.minY) +
      Math.abs(z) * (this.maxZ - this.minZ);
    return Math.abs(middle) <= reach;
  }
}

function boxOfEdge(from: Vertex, to: Vertex, system: CoordinateSystem): Box {
  const chord = minus(to, from);
  // An arc is never further from its chord than this.
  const bulge = system === 'FLAT' ? 0 : dot(chord, chord) / 4;
  return new Box().add(from, bulge).add(to, bulge);
}

/** Boxes around ever longer runs of a ring's edges. Node 1 is the root, and node `n` has `2n` and `2n + 1` below it. */
export class EdgeTree {
  private readonly boxes: Box[];
  private readonly edges: number;

  constructor(vertices: readonly Vertex[], system: CoordinateSystem) {
    const edges = vertices.length;
    const boxes: Box[] = new Array(2 * edges);
    for (let i = 0; i < edges; i++)
      boxes[edges + i] = boxOfEdge(vertices[i], vertices[(i + 1) % edges], system);
    for (let node = edges - 1; node > 0; node--)
      boxes[node] = new Box().addBox(boxes[2 * node]).addBox(boxes[2 * node + 1]);
    this.boxes = boxes;
    this.edges = edges;
  }

  get box(): Box {
    return this.boxes[1];
  }

  /** Visits the edges whose boxes pass the test. */
  search(effort: Effort, passes: (box: Box) => boolean, visit: (edge: number) => void, node = 1): void {
    effort.step();
    if (!passes(this.boxes[node])) return;
    if (node >= this.edges) return visit(node - this.edges);
    this.search(effort, passes, visit, 2 * node);
    this.search(effort, passes, visit, 2 * node + 1);
  }

  /** Visits each pair of an edge of its own and one of the other's whose boxes overlap. */
  pairs(other: EdgeTree, effort: Effort, visit: (own: number, others: number) => void): void {
    this.search(
      effort,
      (box) => box.overlaps(other.box),
      (own) => {
        const near = this.boxes[this.edges + own];
        other.search(
          effort,
          (box) => box.overlaps(near),
          (others) => visit(own, others),
        );
      },
    );
  }
}
