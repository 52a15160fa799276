// Which scores a search has to look at: those in the centre's cell and its eight neighbours, on a grid coarse
// enough for these to cover the shape. The grid and the order of the cells are the ones that Redis picks,
// because they decide the order of an unsorted reply and which places COUNT with ANY finds.

import {
  cellOf,
  edgeOf,
  FINEST_LEVEL,
  interleave,
  MAX_LATITUDE,
  MAX_LONGITUDE,
  type Position,
} from './geohash';
import { Polygon } from './polygon';
import type { Bounds, Shape } from './shapes';

const HALF_EQUATOR = 20037726.37;
/** Beyond each of these latitudes, cells are so narrow that the grid must be one level coarser. */
const NARROWING_LATITUDES = [66, 80];

/** Steps east and north. */
const NEIGHBOURHOOD = [
  [0, 0],
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];

/** The shape's extent in longitude or in latitude, laid on a grid. */
class Extent {
  private readonly cells: number;
  private readonly cell: number;

  constructor(
    centre: number,
    private readonly low: number,
    private readonly high: number,
    private readonly limit: number,
    level: number,
  ) {
    this.cells = 1 << level;
    this.cell = cellOf(centre, limit, this.cells);
  }

  get exceedsNeighbours(): boolean {
    return this.edge(this.neighbour(1) + 1) < this.high || this.edge(this.neighbour(-1)) > this.low;
  }

  /** For a shape that ends at the edges of the map. */
  get isCovered(): boolean {
    return this.edge(this.cell - 1) <= this.low && this.high <= this.edge(this.cell + 2);
  }

  /** The map wraps around. */
  neighbour(step: number): number {
    return step === 0 ? this.cell : (this.cell + step) & (this.cells - 1);
  }

  reaches(step: number): boolean {
    if (step === 0 || this.cells === 2) return true;
    const stopsShort = step < 0 ? this.edge(this.cell) < this.low : this.edge(this.cell + 1) > this.high;
    return !stopsShort;
  }

  private edge(cell: number): number {
    return edgeOf(cell, this.limit, this.cells);
  }
}

function estimateLevel(reach: number, latitude: number): number {
  if (reach === 0) return FINEST_LEVEL;
  let level = -1;
  for (let span = reach; span < HALF_EQUATOR; span *= 2) level++;
  for (const narrowing of NARROWING_LATITUDES) if (Math.abs(latitude) > narrowing) level--;
  return Math.min(FINEST_LEVEL, Math.max(1, level));
}

function extentsOf(centre: Position, { west, east, south, north }: Bounds, level: number): [Extent, Extent] {
  return [
    new Extent(centre.longitude, west, east, MAX_LONGITUDE, level),
    new Extent(centre.latitude, south, north, MAX_LATITUDE, level),
  ];
}

interface Cover {
  /** The first score of each cell. */
  readonly starts: readonly number[];
  /** How many scores a cell has. */
  readonly span: number;
}

/** A polygon's centroid can be nearer to a pole than the map goes, or on its eastern edge, where no cell is. */
function ontoMap({ longitude, latitude }: Position): Position {
  return {
    longitude: longitude < MAX_LONGITUDE ? longitude : MAX_LONGITUDE - 1,
    latitude: Math.abs(latitude) < MAX_LATITUDE ? latitude : Math.trunc(MAX_LATITUDE) * Math.sign(latitude),
  };
}

export function coverOf(given: Position, shape: Shape): Cover {
  const centre = shape instanceof Polygon ? ontoMap(given) : given;
  let level = estimateLevel(shape.reach, centre.latitude);
  const bounds = shape.boundsAround(centre);
  let [across, along] = extentsOf(centre, bounds, level);
  if (level > 1 && (across.exceedsNeighbours || along.exceedsNeighbours)) {
    [across, along] = extentsOf(centre, bounds, --level);
  }
  // A wide polygon can lie far to one side of its centroid, where Valkey misses places.
  while (shape instanceof Polygon && level > 1 && !(across.isCovered && along.isCovered)) {
    [across, along] = extentsOf(centre, bounds, --level);
  }
  const side = 1 << (FINEST_LEVEL - level);
  const span = side * side;
  const starts: number[] = [];
  for (const [east, north] of NEIGHBOURHOOD) {
    if (!across.reaches(east) || !along.reaches(north)) continue;
    const start = interleave(across.neighbour(east), along.neighbour(north)) * span;
    if (!starts.includes(start)) starts.push(start);
  }
  return { starts, span };
}
