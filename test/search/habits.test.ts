// Corners where Redis does something that one would not guess.

import { describe, expect } from 'vitest';
import { error } from '../support/cases';
import { casesAfter, finds } from './support';

/** As a word of a line that is typed in redis-cli. */
const utf8 = (text) => `"${Buffer.from(text).toString('hex').replace(/../g, '\\x$&')}"`;

const PANTRY = [
  ['FT.CREATE i SCHEMA name TEXT note TEXT shelf TAG n NUMERIC SORTABLE'],
  ['HSET a name pickle note "sour\\tand\\r\\n salty, for\\nlunch" shelf top n 1'],
  ['HSET b name "pickled pickle" shelf "" n 2'],
];

describe('queries', () => {
  casesAfter(PANTRY, {
    'a fuzzy word forgives a swap of its last two letters, and no other': [
      finds('%pickel%', 'ab'),
      finds('%pikcle%', ''),
      finds('%sal%', ''),
    ],
    'a range that runs backwards is an error, in an index with words or tags': [
      ['FT.SEARCH i "@n:[2 1]"', { error: 'Invalid numeric range (min > max): @n:[2.000000 1.000000]' }],
      ['FT.AGGREGATE i "pickle -@n:[2 1]" DIALECT 2', error('Invalid numeric range')],
      finds('@n:[(1 (1]', ''),
      ['FT.CREATE numbers SCHEMA n NUMERIC'],
      ['FT.SEARCH numbers "@n:[2 1]"', [0]],
    ],
    'an empty tag needs INDEXEMPTY, unless nothing is scored': [
      ['FT.SEARCH i "@shelf:{top | \'\'}" DIALECT 2', error('Use `INDEXEMPTY`')],
      ['FT.SEARCH i @shelf:{$s} PARAMS 2 s "" SORTBY n WITHSCORES DIALECT 2', error('Use `INDEXEMPTY`')],
      finds('@shelf:{""}', ''),
      ['FT.AGGREGATE i "@shelf:{\'\'}" DIALECT 2', [0]],
      ['FT.CREATE j SCHEMA shelf TAG INDEXEMPTY name TAG'],
      [`FT.SEARCH j "@shelf:{''} | @name:{''}" NOCONTENT DIALECT 2`, [1, 'b']],
    ],
    'a summary is one line, and without a match ends at a separator': [
      [
        'FT.SEARCH i "sour lunch" SUMMARIZE RETURN 1 note',
        [1, 'a', ['note', 'sour and salty, for lunch... ']],
      ],
      ['FT.SEARCH i "pickle @n:[1 1]" SUMMARIZE RETURN 1 note', [1, 'a', ['note', 'sour and salty, for']]],
    ],
    'a normalized score is explained by the best one': [
      [
        'FT.SEARCH i pickle NOCONTENT WITHSCORES EXPLAINSCORE SCORER BM25STD.NORM LIMIT 0 1',
        [
          2,
          'b',
          [
            '1',
            [
              expect.stringMatching(/^Final BM25STD.NORM: 1.00 = Original Score: (0.\d\d) \/ Max Score: \1$/),
              expect.any(Array),
            ],
          ],
        ],
      ],
    ],
    'the most results that may be asked for also bounds a query without LIMIT': [
      ['CONFIG SET search-max-search-results 1'],
      ['FT.SEARCH i * NOCONTENT SORTBY n', [2, 'a']],
    ],
    'FT.CONFIG speaks as it does in Redis': [
      ['FT.CONFIG SET FORK_GC_CLEAN_THRESHOLD 0', 'OK'],
      ['CONFIG GET search-fork-gc-clean-threshold', ['search-fork-gc-clean-threshold', '0']],
      ['FT.CONFIG GET MAXAGGREGATERESULTS', [['MAXAGGREGATERESULTS', 'unlimited']]],
      ['FT.CONFIG GET *', expect.arrayContaining([['NOGC', 'false']])],
    ],
    'a capital sharp s is a small one to suggestions': [
      [`FT.SUGADD streets ${utf8('GRO\u1e9eE')} 1 PAYLOAD found`],
      [`FT.SUGGET streets ${utf8('groß')} WITHPAYLOADS`, [expect.any(String), 'found']],
    ],
  });
});

describe('JSON', () => {
  casesAfter([['JSON.SET a $ \'{"lines": ["slow river", "fast road"], "title": "slow road"}\'']], {
    'a path may leave out its first dot': [
      ['FT.CREATE i ON JSON SCHEMA $title AS title TEXT $lines[*] AS lines TAG'],
      ['FT.SEARCH i "@title:road @lines:{slow river}" RETURN 1 title', [1, 'a', ['title', 'slow road']]],
    ],
    'strings that RETURN names are highlighted, and arrays left as they are': [
      ['FT.CREATE i ON JSON SCHEMA $.title AS title TEXT $.lines AS whole TEXT $.lines[*] AS each TEXT'],
      [
        'FT.SEARCH i road RETURN 2 title whole HIGHLIGHT',
        [1, 'a', ['title', 'slow <b>road</b>', 'whole', '["slow river","fast road"]']],
      ],
      [
        'FT.SEARCH i road RETURN 4 $.title AS title each HIGHLIGHT FIELDS 1 title TAGS ( ) DIALECT 3',
        [1, 'a', ['title', 'slow (road)', 'each', '["slow river","fast road"]']],
      ],
      ['FT.SEARCH i road HIGHLIGHT', error('requires RETURN')],
      ['FT.SEARCH i road RETURN 1 each SUMMARIZE', error('multi-value JSONPath')],
    ],
    'slop and order need a path with one result': [
      ['FT.CREATE i ON JSON SCHEMA $.lines[*] AS each TEXT $.lines AS whole TEXT'],
      ['FT.SEARCH i "@each:(slow river)" NOCONTENT', [1, 'a']],
      ['FT.SEARCH i "@whole:(slow river)" NOCONTENT SLOP 0', [1, 'a']],
      ['FT.SEARCH i "slow river" SLOP 0', error('field with undefined ordering `each`')],
      ['FT.SEARCH i "@each:(slow river)=>{$inorder: false}"', error('undefined ordering')],
    ],
  });
});

describe('stems', () => {
  const FORMS = {
    greek: ['θάλασσες', 'θάλασσα'],
    hindi: ['किताबों', 'किताबें'],
    indonesian: ['membaca', 'bacaan'],
    lithuanian: ['miestuose', 'miestas'],
    malay: ['makanan', 'dimakan'],
    nepali: ['घरहरू', 'घरमा'],
    serbian: ['knjigama', 'knjiga'],
  };
  const stepsOf = (language, [written, sought]) => [
    [`FT.CREATE i LANGUAGE ${language} SCHEMA t TEXT`, 'OK'],
    [`HSET a t ${utf8(written)}`],
    [`FT.SEARCH i ${utf8(sought)} NOCONTENT`, [1, 'a']],
    [`FT.SEARCH i ${utf8(sought)} VERBATIM`, [0]],
  ];
  casesAfter(
    [],
    Object.fromEntries(
      Object.entries(FORMS).map(([language, forms]) => [language, stepsOf(language, forms)]),
    ),
  );
});
