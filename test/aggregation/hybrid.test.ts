import { expect } from 'vitest';
import { error } from '../support/cases';
import { row, stories } from './support';

// The vectors are single bytes. From "a", the squared distances are 9, 0, 1 and 625.
const SONGS = [
  ['FT.CREATE i SCHEMA title TEXT year NUMERIC mood TAG v VECTOR HNSW 6 TYPE INT8 DIM 1 DISTANCE_METRIC L2'],
  ['HSET s:1 title "rain rain rain" year 1970 mood sad v d'],
  ['HSET s:2 title "rain at dawn" year 1980 mood sad v a'],
  ['HSET s:3 title sunshine year 1990 mood glad v b'],
  ['HSET s:4 title thunder year 2000 mood glad v z'],
];

const hybrid = (text, rest = '') => `FT.HYBRID i SEARCH ${text} VSIM @v $to ${rest} PARAMS 2 to a`;
const found = (total, ...rows) => [
  ...['total_results', total, 'results', rows.map((it) => (Array.isArray(it) ? it : row(it)))],
  ...['warnings', [], 'execution_time', expect.any(String)],
];

stories(
  {
    'by default it adds reciprocal ranks, and gives keys with scores': [
      [
        hybrid('rain', 'KNN 2 K 2'),
        found(
          3,
          '__key s:2 __score 0.032522474881',
          '__key s:1 __score 0.016393442623',
          '__key s:3 __score 0.0161290322581',
        ),
      ],
    ],
    'the window bounds both lists': [
      [
        hybrid('rain', 'COMBINE RRF 4 WINDOW 1 CONSTANT 1'),
        found(2, '__key s:1 __score 0.5', '__key s:2 __score 0.5'),
      ],
    ],
    'LINEAR weighs the text score and the similarity, which steps can see': [
      [
        hybrid(
          'rain SCORER DOCSCORE YIELD_SCORE_AS t',
          'RANGE 2 RADIUS 1 YIELD_SCORE_AS s COMBINE LINEAR 6 ALPHA 2 BETA 4 YIELD_SCORE_AS both LOAD 1 @year',
        ),
        found(3, 't 1 year 1980 s 1 both 6', 't 1 year 1970 both 2', 'year 1990 s 0.5 both 2'),
      ],
    ],
    'a filter narrows the vector query alone': [
      [
        hybrid('dawn', 'KNN 2 K 1 FILTER @year:[2000,2000] LOAD 1 @__key'),
        found(2, '__key s:2', '__key s:4'),
      ],
      [
        hybrid('no', 'FILTER 3 @mood:{glad}|dawn POLICY ADHOC LOAD 1 @__key LIMIT 1 1'),
        found(3, '__key s:3'),
      ],
      [hybrid('no', 'RANGE 2 RADIUS 9 FILTER @mood:{sad} LOAD 1 @__key'), found(2, '__key s:2', '__key s:1')],
    ],
    'the steps of an aggregation follow': [
      [
        hybrid('*', 'LOAD 2 @mood @year GROUPBY 1 @mood REDUCE MAX 1 @year AS last SORTBY 2 @last DESC'),
        found(2, 'mood glad last 2000', 'mood sad last 1980'),
      ],
      [
        hybrid('rain', 'LOAD 1 @year APPLY "@year % 100" AS y FILTER @y>85 NOSORT'),
        found(1, 'year 1990 y 90'),
      ],
    ],
    'EXPLAINSCORE shows the part of each list': [
      [
        hybrid('no', 'KNN 2 K 1 COMBINE RRF 2 CONSTANT 1 LOAD 1 @year EXPLAINSCORE'),
        found(1, [
          'score',
          [
            '0.5',
            [
              'final score: 0 [text: no match] + 1 / (constant 1.00 + rank 1) = 0.5',
              [
                [
                  'Hybrid score (RRF: window=20, constant=1.00)',
                  ['text rank = <no match>', ['vector branch (KNN)', ['vector rank = 1']]],
                ],
              ],
            ],
          ],
          ...row('year 1980'),
        ]),
      ],
    ],
    'FT.PROFILE describes both queries': [
      [
        'FT.PROFILE i HYBRID QUERY SEARCH rain VSIM @v $to PARAMS 2 to a',
        expect.arrayContaining([
          expect.arrayContaining([[['SEARCH', expect.any(Array), 'VSIM', expect.any(Array)]]]),
        ]),
      ],
    ],
    'faults are named': [
      ['FT.HYBRID i SEARCH rain LIMIT 0 1', error('Unknown argument `LIMIT` in SEARCH')],
      ['FT.HYBRID i SEARCH rain VSIM v $to', error('Missing @ prefix for vector field name')],
      ['FT.HYBRID i SEARCH rain VSIM @v a', error('expected a parameter name starting with $')],
      ['FT.HYBRID i SEARCH rain VSIM @v $to', error('No such parameter `to`')],
      ['FT.HYBRID i SEARCH rain VSIM @year $to PARAMS 2 to a', error('Expected a VECTOR field `year`')],
      [hybrid('"*=>[KNN 1 @v $to]"'), error('Vector expressions are not allowed in FT.HYBRID SEARCH')],
      [hybrid('rain', 'FILTER "*)=>[KNN 1 @v $to] ("'), error('Syntax error')],
      [hybrid('rain', 'KNN 2 K 0'), error('Invalid K value')],
      [hybrid('rain', 'KNN 2 EF_RUNTIME 5'), error('Missing required argument K')],
      [hybrid('rain', 'COMBINE LINEAR 2 ALPHA 1'), error('Missing value for BETA')],
      [hybrid('rain', 'LOAD 1 year'), error("name requires '@' prefix")],
      [hybrid('rain', 'NOSORT SORTBY 1 @year'), error('NOSORT is not allowed with SORTBY')],
      [hybrid('rain', 'DIALECT 2'), error('DIALECT is not supported in FT.HYBRID')],
      [hybrid('rain', 'WITHCURSOR'), error('WITHCURSOR')],
    ],
  },
  { before: SONGS },
);
