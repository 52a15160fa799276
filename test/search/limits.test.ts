import { describe } from 'vitest';
import { range } from '../persistence/support';
import { error } from '../support/cases';
import { casesAfter, finds } from './support';

const names = (count) => `${count} ${range(count, (i) => `f${i}`).join(' ')}`;
const distances = (count) =>
  range(count, (i) => `@v:[VECTOR_RANGE 1 $b]=>{$yield_distance_as: d${i}}`).join('|');

describe('a small request cannot ask for a great deal of work', () => {
  casesAfter(
    [
      ['FT.CREATE i SCHEMA t TEXT n NUMERIC v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2'],
      ['HSET a t pickle n 1'],
      ['CONFIG SET search-timeout 0'],
    ],
    {
      'by lists of options': [
        [`FT.SEARCH i * RETURN ${names(4096)}`, [1, 'a', []]],
        [`FT.SEARCH i * RETURN ${names(4097)}`, error('RETURN is limited')],
        finds('pickle', 'a', 'FILTER n 0 1 '.repeat(4096).trim()),
        [`FT.SEARCH i pickle${' FILTER n 0 1'.repeat(4097)}`, error('limited to 4096 uses')],
        [`FT.SEARCH i "${distances(1025)}" PARAMS 2 b abcd DIALECT 2`, error('more than 1024 distances')],
      ],
      'by what is repeated': [
        [`FT.SEARCH i pickle HIGHLIGHT TAGS < ${'>'.repeat(1025)}`, error('limited to 1024 bytes')],
        [`FT.SEARCH i pickle SUMMARIZE SEPARATOR ${'.'.repeat(1025)}`, error('limited to 1024 bytes')],
        [
          `FT.SEARCH i "${'$p|'.repeat(2100)}x" PARAMS 2 p ${'x'.repeat(16_384)} DIALECT 2`,
          error('more than 32 MiB of parameters'),
        ],
      ],
      'by groups of synonyms': [
        ...range(256, (group) => [`FT.SYNUPDATE i ${group} SKIPINITIALSCAN pickle`, 'OK']),
        ['FT.SYNUPDATE i more gherkin Pickle', error('limited to 256 synonym groups')],
        finds('gherkin', ''),
        ['FT.SYNUPDATE i 7 gherkin pickle', 'OK'],
        finds('gherkin', 'a'),
      ],
      'by words that must be close, in any order': [
        [`HSET a t "${'la '.repeat(4000)}${'di '.repeat(1000)}da"`],
        [`FT.SEARCH i "${'la '.repeat(500)}da" SLOP 0 TIMEOUT 100`, error('Timeout limit was reached')],
      ],
      'by many words to stem, where a timeout is no error': [
        ['CONFIG SET search-on-timeout return'],
        [`FT.SEARCH i "${'pickles '.repeat(20_000)}" TIMEOUT 1`, [0]],
      ],
    },
  );
});
