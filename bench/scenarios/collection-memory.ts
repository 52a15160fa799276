import type { Scenario } from '../support/bench';
import { fillCollections, LARGE_SIZE, named, SMALL_SIZE } from '../support/collections';
import { type Footprint, measureFootprints } from '../support/footprint';

/** Enough that the few megabytes a runtime takes to warm up do not count for much. */
const ELEMENTS = 4_000_000;

function footprints(kind: string, command: string): Footprint[] {
  const elements = { '14-byte strings': named, integers: (i: number): number => 100_000 + i };
  return Object.entries(elements).flatMap(([label, element]) =>
    [SMALL_SIZE, LARGE_SIZE].map((size) => ({
      name: `${kind} of ${size === LARGE_SIZE ? '1M' : size} ${label}`,
      count: ELEMENTS,
      load: (server) => fillCollections(server, command, size, ELEMENTS, element),
    })),
  );
}

export const scenario: Scenario = async (bench) => [
  await measureFootprints(bench, 'Resident bytes per element, 4M elements in all', [
    ...footprints('Lists', 'RPUSH'),
    ...footprints('Sets', 'SADD'),
  ]),
];
