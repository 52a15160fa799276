import { BITS, bitmaps, flags } from '../support/bit-strings';
import { fill } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const BATCH = 100;

const sketches: Dataset = {
  load: (server) =>
    fill(server, 2000, (i) => [
      'PFADD',
      `seen:${i % 2}`,
      ...Array.from({ length: BATCH }, (_, j) => i * BATCH + j),
    ]),
};

const onBit = (name: string, command: (offset: number) => (string | number)[]): Row => ({
  name: `${name}, 1M bits`,
  data: bitmaps,
  command: (random) => command(random.below(BITS)),
});

export const title = 'Bitmaps and HyperLogLogs, pipeline 64';
export const rows: readonly Row[] = [
  onBit('SETBIT', (offset) => ['SETBIT', 'bits:0', offset, offset % 2]),
  onBit('GETBIT', (offset) => ['GETBIT', 'bits:0', offset]),
  onBit('BITFIELD INCRBY', (offset) => ['BITFIELD', 'bits:0', 'INCRBY', 'u16', offset, 1]),
  { name: 'BITCOUNT, 1M bits', data: bitmaps, command: ['BITCOUNT', 'bits:1'], requests: 6400 },
  {
    name: 'BITOP AND, 1M bits',
    data: bitmaps,
    command: ['BITOP', 'AND', 'both', 'bits:0', 'bits:1'],
    requests: 6400,
  },
  { name: 'BITOP AND, 1,024 bits', data: flags, command: ['BITOP', 'AND', 'all', 'flags:0', 'flags:1'] },
  {
    name: 'PFADD, dense',
    data: sketches,
    command: ['PFADD', 'seen:0', 'm:__rand_int__'],
  },
  { name: 'PFCOUNT, cached', data: sketches, command: ['PFCOUNT', 'seen:0'] },
  { name: 'PFCOUNT of two, dense', data: sketches, command: ['PFCOUNT', 'seen:0', 'seen:1'], requests: 6400 },
  {
    name: 'PFADD, sparse',
    data: sketches,
    command: (random) => ['PFADD', `few:${random.below(1000)}`, random.below(100)],
  },
];
