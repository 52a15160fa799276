const key = (g) => (g.chance(0.03) ? 'string:0' : `geo:${g.int(0, 1)}`);
const unit = (g) => g.pick('m', 'KM', 'ft', 'mi');
const fraction = (g) => g.int(0, 1e9) / 1e9;

/** Clusters of all sizes: around Sicily, the origin, the date line and both ends of the map. */
function position(g) {
  const [longitude, latitude] = g.pick([13, 38], [13, 38], [0, 0], [180, -20], [-60, 83], [100, -70]);
  const reach = 10 ** g.int(-3, 2);
  const east = longitude + (fraction(g) - 0.5) * reach;
  const north = latitude + (fraction(g) - 0.5) * reach;
  return [east > 180 ? east - 360 : east, Math.abs(north) > 85 ? latitude + fraction(g) : north];
}

const length = (g) => fraction(g) * 10 ** g.int(0, 5);
const centre = (g) => g.pick(['FROMMEMBER', g.member()], ['FROMLONLAT', position(g)]);
const shape = (g) => g.pick(['BYRADIUS', length(g), unit(g)], ['BYBOX', length(g), length(g), unit(g)]);
const selection = (g) => [g.maybe(g.pick('ASC', 'DESC')), g.maybe('COUNT', g.int(1, 5), g.maybe('ANY'))];
const details = (g) => [g.maybe('WITHDIST'), g.maybe('WITHHASH'), g.maybe('WITHCOORD')];
const radiusQuery = (g, suffix) => [
  g.pick([`GEORADIUS${suffix}`, key(g), position(g)], [`GEORADIUSBYMEMBER${suffix}`, key(g), g.member()]),
  length(g),
  unit(g),
  selection(g),
];

/**
 * Latitudes and stored distances may differ in their last bits: Redis's own do between processors, since Arm
 * builds fuse multiplications with additions. Distances in replies have four decimals and must be the same.
 */
function nearlyEqualDoubles(ours, theirs) {
  const align = (mine, other) => {
    if (Array.isArray(mine.value) && Array.isArray(other?.value)) {
      return { ...mine, value: mine.value.map((item, i) => align(item, other.value[i])) };
    }
    const isClose = Math.abs(mine.value - other?.value) < 1e-13 + Math.abs(mine.value) * 1e-15;
    return isClose && mine.type === other.type && mine.type !== ':' ? other : mine;
  };
  return [align(ours, theirs), theirs];
}

const nearly = (...words) => ({ words, relax: nearlyEqualDoubles });
const places = (g) => g.some(1, Math.max(3, g.spread / 4), () => [position(g), g.member()]);

export const geoRules = [
  (g) => ['GEOADD', key(g), places(g)],
  (g) => ['GEOADD', key(g), g.some(0, 2, () => g.pick('NX', 'XX', 'CH')), places(g)],
  (g) => ['SET', 'string:0', g.value()],
  (g) =>
    nearly(
      'GEOPOS',
      key(g),
      g.some(0, 3, () => g.member()),
    ),
  (g) => ['GEOHASH', key(g), g.some(0, 3, () => g.member())],
  (g) => ['GEODIST', key(g), g.member(), g.member(), g.maybe(unit(g))],
  (g) => nearly('GEOSEARCH', key(g), centre(g), shape(g), selection(g), details(g)),
  (g) => nearly('GEOSEARCH', key(g), centre(g), shape(g), selection(g), details(g)),
  (g) =>
    nearly(
      'GEOSEARCH',
      key(g),
      g.some(2, 3, () => g.pick(centre, shape, selection)(g)),
      'ASC',
      'ASC',
      'ASC',
    ),
  (g) => nearly(radiusQuery(g, g.pick('', '_RO')), details(g)),
  (g) => [radiusQuery(g, g.pick('', '', '_RO')), 'STORE', 'found', g.chance(0.1) ? details(g) : []],
  (g) => ['GEOSEARCHSTORE', 'found', key(g), centre(g), shape(g), selection(g)],
  () => ['ZRANGE', 'found', 0, -1, 'WITHSCORES'],
  (g) => ['OBJECT', 'ENCODING', g.pick('found', 'geo:0')],
  (g) => ({
    steps: [
      g.pick(
        ['GEOSEARCHSTORE', 'distances', key(g), centre(g), shape(g), 'STOREDIST'],
        [radiusQuery(g, ''), 'STOREDIST', 'distances'],
      ),
      ['ZRANGE', 'distances', 0, -1],
      ['ZCOUNT', 'distances', 0, length(g)],
      ['DEL', 'distances'],
    ],
  }),
];

/** Around one of the clusters, and small enough for Valkey to find all that is inside. */
function polygon(g) {
  const [longitude, latitude] = g.pick([13, 38], [0, 0], [100, -70]);
  const reach = 10 ** g.int(-3, 1);
  const vertices = g.some(2, 7, () => [
    longitude + (fraction(g) - 0.5) * reach,
    latitude + (fraction(g) - 0.5) * reach,
  ]);
  return ['BYPOLYGON', vertices.length, vertices];
}

export const polygonRules = [
  (g) => ({ words: ['GEOADD', key(g), places(g)], intact: true }),
  (g) => ({
    ...nearly('GEOSEARCH', key(g), polygon(g), selection(g), g.maybe('WITHDIST'), g.maybe('WITHHASH')),
    intact: true,
  }),
  (g) => ({ words: ['GEOSEARCH', key(g), polygon(g), g.pick(centre, shape, polygon)(g)], intact: true }),
  (g) => ({
    words: ['GEOSEARCH', key(g), g.pick(['FROMLONLAT', position(g)], shape(g)), polygon(g)],
    intact: true,
  }),
  (g) => ({
    steps: [
      ['GEOSEARCHSTORE', 'found', key(g), polygon(g), selection(g)],
      ['ZRANGE', 'found', 0, -1],
    ],
  }),
];
