import { Random } from '../../src/base/random';
import { fill, padded, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const PLACES = 200_000;
const REQUESTS = 192_000;

/** Within two degrees, so that a circle of 1 km holds about 18 places. */
const position = (random: Random): Words => [
  (9 + random.fraction() * 2).toFixed(6),
  (45 + random.fraction() * 2).toFixed(6),
];

const data: Dataset = {
  load(server) {
    const random = new Random(1);
    return fill(server, PLACES, (i) => ['GEOADD', 'places', ...position(random), `p:${padded(i)}`]);
  },
};

const row = (name: string, command: Row['command'], requests = REQUESTS): Row => ({
  name,
  data,
  keyspace: PLACES,
  command,
  requests,
});

export const title = 'Geo, 200,000 places, pipeline 64';
export const rows: readonly Row[] = [
  row('GEOADD', (random) => ['GEOADD', 'places', ...position(random), `p:${padded(random.below(PLACES))}`]),
  row('GEOPOS', ['GEOPOS', 'places', 'p:__rand_int__']),
  row('GEODIST', ['GEODIST', 'places', 'p:__rand_int__', 'p:__rand_int__']),
  row(
    'GEOSEARCH, nearest 10 within 1 km',
    ['GEOSEARCH', 'places', 'FROMMEMBER', 'p:__rand_int__', 'BYRADIUS', 1, 'km', 'COUNT', 10, 'WITHDIST'],
    REQUESTS / 6,
  ),
];
