import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ReplyError } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { relates } from '../../src/features/search/shapes/relations';
import { boxOf, parseShape } from '../../src/features/search/shapes/shape';
import { error } from '../support/cases';
import { stories } from './support';

const RELATIONS = ['WITHIN', 'CONTAINS', 'INTERSECTS', 'DISJOINT'];

function attempt(text, system = 'FLAT') {
  try {
    return parseShape(text, system);
  } catch (thrown) {
    if (thrown instanceof ReplyError) return thrown.message;
    throw thrown;
  }
}

const holding = (one, other) => RELATIONS.filter((relation) => relates(one, relation, other)).join(' ');
const relationsOf = (one, other, system = 'FLAT') =>
  holding(parseShape(one, system), parseShape(other, system));

const SQUARE = '(0 0, 10 0, 10 10, 0 10, 0 0)';
const FRAME = `POLYGON(${SQUARE}, (3 3, 7 3, 7 7, 3 7, 3 3))`;

test.each([
  ['POINT(1 1)', FRAME, 'WITHIN INTERSECTS'],
  ['POINT(5 5)', FRAME, 'DISJOINT'],
  ['POINT(3 5)', FRAME, 'INTERSECTS'],
  ['POINT(1 1)', 'POINT (1 1)', 'INTERSECTS'],
  ['POINT(0.15 0.25)', 'POLYGON((0.1 0.2, 0.2 0.3, 0.3 0.1))', 'INTERSECTS'],
  [FRAME, FRAME, 'WITHIN CONTAINS INTERSECTS'],
  [`POLYGON(${SQUARE})`, FRAME, 'CONTAINS INTERSECTS'],
  ['POLYGON((3 3, 7 3, 7 7, 3 7))', FRAME, 'INTERSECTS'],
  ['POLYGON((4 4, 6 4, 6 6))', FRAME, 'DISJOINT'],
])('%s and %s', (one, other, expected) => expect(relationsOf(one, other)).toBe(expected));

test.each([
  ['POINT(-179 0)', 'POLYGON((170 -5, -170 -5, -170 5, 170 5))', 'WITHIN INTERSECTS'],
  ['POINT(0 0)', 'POLYGON((170 -5, -170 -5, -170 5, 170 5))', 'DISJOINT'],
  ['POINT(17 90)', 'POLYGON((0 80, 120 80, -120 80))', 'WITHIN INTERSECTS'],
  ['POINT(45 62)', 'POLYGON((0 0, 90 0, 90 60, 0 60))', 'WITHIN INTERSECTS'],
  ['POINT(45 45)', 'POLYGON((0 0, 90 0, 0 90))', 'WITHIN INTERSECTS'],
  ['POINT(-123 -48)', 'POLYGON((-130 -55, -110 -55, -110 -40, -130 -40))', 'WITHIN INTERSECTS'],
  ['POINT(180 3)', 'POINT(-180 3)', 'INTERSECTS'],
])('on the sphere, %s and %s', (one, other, expected) =>
  expect(relationsOf(one, other, 'SPHERICAL')).toBe(expected),
);

test.each([
  ['LINESTRING(0 0, 1 1)', 'unknown geometry type'],
  ['POINT(1 2 3)', "Expected ')' at '3'"],
  ['POINT(1 x)', "Expected a coordinate at 'x'"],
  ['POINT(1 2) 3', 'Too many tokens'],
  ['POINT(1e999 2)', 'invalid coordinate'],
  ['POLYGON EMPTY', 'too few points'],
  ['POLYGON((0 0, 1 1, 0 0))', 'too few points'],
  ['POLYGON((0 0, 4 0, 6 0, 4 0, 4 4))', 'spikes'],
  ['POLYGON((0 0, 4 4, 4 0, 0 4))', 'self-intersections'],
  [`POLYGON(${SQUARE}, (11 1, 12 1, 12 2))`, 'outside the outer boundary'],
  [`POLYGON(${SQUARE}, (0 1, 0 2, 2 2))`, 'self-intersections'],
  [`POLYGON(${SQUARE}, (4 2, 6 2, 6 3), (1 1, 9 1, 9 9))`, 'nested interior rings'],
  [`POLYGON(${SQUARE}, (0 5, 5 4, 5 6), (5 4, 10 5, 8 2))`, 'disconnected interior'],
  [`POLYGON((${'1 1,'.repeat(100_001)}))`, 'more than 100000 points'],
  [`POLYGON(${'(),'.repeat(1001)})`, 'more than 1000 rings'],
])('refuses shape %#', (text, reason) => expect(attempt(text)).toContain(reason));

const found = (relation, shape) =>
  `FT.SEARCH i "@g:[${relation} $s]" NOCONTENT PARAMS 2 s "${shape}" DIALECT 3`;

stories({
  'a GEOSHAPE field is searched by each relation, and holds no invalid shape': [
    ['FT.CREATE i SCHEMA g GEOSHAPE FLAT'],
    [`HSET frame g "${FRAME}"`],
    ['HSET dot g "POINT(5 5)"'],
    ['HSET bow g "POLYGON((0 0, 4 4, 4 0, 0 4))"'],
    [found('WITHIN', 'POLYGON((4 4, 6 4, 6 6, 4 6))'), [1, 'dot']],
    [found('CONTAINS', 'POINT(1 1)'), [1, 'frame']],
    [found('INTERSECTS', 'POLYGON((3 3, 7 3, 7 7, 3 7))'), [2, 'frame', 'dot']],
    [found('DISJOINT', 'POINT(5 5)'), [1, 'frame']],
    [found('WITHIN', 'POLYGON((0 0, 1 1))'), error('too few points')],
  ],
});

test('any text gives a shape or an error', () => {
  const piece = fc.constantFrom(
    ...'( ) , (( )) 0 1 2 -1 .5 1e3 90 180 EMPTY nan \xff'.split(' '),
    '1 1,',
    '2 0,',
  );
  const text = fc.tuple(fc.constantFrom('POINT', 'POLYGON(('), fc.array(piece, { maxLength: 14 }));
  fc.assert(
    fc.property(text, fc.constantFrom('FLAT', 'SPHERICAL'), ([start, pieces], system) => {
      const shape = attempt(`${start} ${pieces.join(' ')}`, system);
      return typeof shape === 'string' || relates(shape, 'INTERSECTS', shape);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

describe('polygons on a small grid, which touch in every way', () => {
  const GRID = 6;
  const random = new Random(7);
  const edgesOf = (ring) => ring.map((from, i) => [from, ring[(i + 1) % ring.length]]);
  const wkt = (rings, place = (corner) => corner) =>
    `POLYGON(${rings.map((ring) => `(${ring.map((corner) => place(corner).join(' '))})`)})`;

  /** Edges run along the axes or the diagonals, so that they meet only at halves. */
  function randomRing() {
    const [x, y] = [random.below(GRID - 1), random.below(GRID - 1)];
    const [width, height] = [1 + random.below(GRID - x), 1 + random.below(GRID - y)];
    const side = Math.min(width, height);
    const box = (w, h) => [
      [x, y],
      [x + w, y],
      [x + w, y + h],
      [x, y + h],
    ];
    const notched = box(width, height).toSpliced(
      2,
      1,
      [x + width, y + 1],
      [x + 1, y + 1],
      [x + 1, y + height],
    );
    const ring = [box(width, height), box(side, side).toSpliced(random.below(4), 1), notched][
      random.below(3)
    ];
    return random.below(2) ? ring : ring.toReversed();
  }

  function sample(rings, x, y) {
    let isInside = false;
    for (const [[ax, ay], [bx, by]] of rings.flatMap(edgesOf)) {
      const turn = (bx - ax) * (y - ay) - (by - ay) * (x - ax);
      if (turn === 0 && (x - ax) * (x - bx) + (y - ay) * (y - by) <= 0) return true;
      if (ay > y !== by > y && turn > 0 === by > ay) isInside = !isInside;
    }
    return isInside;
  }

  const steps = Array.from({ length: 4 * GRID + 1 }, (_, i) => i / 4);
  const polygons = [];
  while (polygons.length < 90) {
    const rings = Array.from({ length: 1 + (polygons.length % 3 === 0) }, randomRing);
    const shape = attempt(wkt(rings));
    if (typeof shape === 'string') continue;
    polygons.push({ rings, shape, covers: steps.flatMap((x) => steps.map((y) => sample(rings, x, y))) });
  }
  const pairs = polygons.flatMap((_, i) => polygons.map((__, j) => [i, j]));
  const expected = pairs.map(([i, j]) => {
    const [one, other] = [polygons[i].covers, polygons[j].covers];
    const isPart = (part, whole) => part.every((covers, at) => !covers || whole[at]);
    const meet = one.some((covers, at) => covers && other[at]);
    return RELATIONS.filter((_, at) => [isPart(one, other), isPart(other, one), meet, !meet][at]).join(' ');
  });

  function check(shapes) {
    const boxes = shapes.map(boxOf);
    const isRight = ([i, j], at) =>
      holding(shapes[i], shapes[j]) === expected[at] &&
      (expected[at] === 'DISJOINT' || boxes[i].overlaps(boxes[j]));
    const wrong = pairs.filter((pair, at) => !isRight(pair, at));
    expect(wrong.slice(0, 3).map((pair) => pair.map((at) => wkt(polygons[at].rings)))).toEqual([]);
  }

  test('relate as their samples do', () => check(polygons.map(({ shape }) => shape)));

  // Seen from the sphere's centre, straight lines are great circles.
  test.each([
    ['across the date line', (u, v) => [-1, -u, v]],
    ['around the pole', (u, v) => [u, v, 1]],
  ])('relate in the same way %s', (_, direction) => {
    const degrees = (y, x) => (Math.atan2(y, x) * 180) / Math.PI;
    const place = ([column, row]) => {
      const [x, y, z] = direction((column - 3) / 4, (row - 3) / 4);
      return [degrees(y, x), degrees(z, Math.hypot(x, y))];
    };
    check(polygons.map(({ rings }) => parseShape(wkt(rings, place), 'SPHERICAL')));
  });
});
