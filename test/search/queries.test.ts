import { describe, expect } from 'vitest';
import { between, error } from '../support/cases';
import { blob, casesAfter, finds } from './support';

const OLD = 'DIALECT 1';
const near = (value) => between(value - 1e-6, value + 1e-6);

const FOREST = [
  ['FT.CREATE i SCHEMA title TEXT WEIGHT 2 body TEXT kind TAG n NUMERIC SORTABLE'],
  ['HSET a title "Red fox" body "the fox hunts mice in deep snow" kind "Mammal, night owl" n 1'],
  ['HSET b title "Hunting owls" body "owls hunt at night and sleep by day" kind bird,a-b n 2'],
  ['HSET c title "Snow hare" body "a hare hides from the red fox" kind mammal n 3'],
  ['HSET d title Moss body "\\xc3\\x9cberall w\\xc3\\xa4chst MOOS\\nand lichen" n 4'],
];

describe('text', () => {
  casesAfter(FOREST, {
    'a word finds its stems, in any letter case, unless it is quoted': [
      finds('HUNTED', 'ab'),
      finds('"hunts"', 'a'),
      finds('hunts', 'a', 'VERBATIM'),
      ['FT.SEARCH i "\\xc3\\xbcberall" NOCONTENT', [1, 'd']],
      finds('moos', 'd'),
    ],
    'stop words are left out of queries and of positions': [
      finds('the', ''),
      finds('the hare', 'c'),
      finds('the hare', '', 'NOSTOPWORDS'),
      finds('"mice deep"', 'a'),
    ],
    'phrases, slop and order': [
      finds('"red fox"', 'ac'),
      finds('"fox red"', ''),
      finds('"fox fox"', 'a'),
      finds('"hare hare hare"', ''),
      finds('snow mice', 'a', 'SLOP 1'),
      finds('snow mice', '', 'SLOP 0'),
      finds('snow mice', '', 'INORDER'),
      finds('(mice snow)=>{$slop: 1; $inorder: true} red', 'a'),
    ],
    'prefixes, suffixes, infixes, patterns and fuzzy words': [
      finds('hi*', 'c'),
      finds('h*', ''),
      finds('*ice', 'a'),
      finds('*lee*', 'b'),
      finds("w'h?r*'", 'c'),
      finds("w'w?chst'", 'd'),
      finds('%hart%', 'c'),
      finds('%lihcen%', ''),
      finds('%%lihcen%%', 'd'),
      finds('%wachst%', 'd'),
      ['CONFIG SET search-max-prefix-expansions 1'],
      finds('hun*', 'b'),
    ],
    'operators hold as each dialect says': [
      finds('snow hare | "owls" night', 'bc'),
      finds('snow hare | "owls" night', 'b', OLD),
      finds('snow (hare) | owls', 'c', OLD),
      finds('-fox night', 'b'),
      finds('-fox night', 'abcd', OLD),
      finds('@title:red hunts', 'a'),
      finds('@title:red hunts', '', OLD),
      finds('@title|body:(snow -mice)', 'c'),
      finds('fox ~mice', 'ac'),
      finds('snow', 'c', 'INFIELDS 1 title'),
      finds('(*)', 'abcd'),
    ],
    'a parameter is a value, and never syntax': [
      finds('$w', 'c', 'PARAMS 2 w HARE DIALECT 2'),
      finds('$w', '', 'PARAMS 2 w "hare | owls" DIALECT 2'),
      finds('@kind:{$k}', 'b', 'PARAMS 2 k a-b DIALECT 2'),
      finds('@n:[$low +inf]', 'cd', 'PARAMS 2 low (2 DIALECT 2'),
      ['FT.SEARCH i $w DIALECT 2', error('No such parameter `w`')],
    ],
    'errors say where they are': [
      ['FT.SEARCH i "fox (red"', { error: 'Syntax error at offset 5 near red' }],
      ['FT.SEARCH i @colour:red DIALECT 2', { error: 'Unknown field at offset 0 near colour' }],
      ['FT.SEARCH i @n:{1} DIALECT 2', { error: 'Expected a TAG field at offset 0 near n' }],
      finds('@colour:red', '', OLD),
      ['FT.SEARCH i "fox=>{$weight: x}"', { error: 'Invalid value (x) for `weight`' }],
      [
        `FT.SEARCH i ${'('.repeat(300)}fox${')'.repeat(300)}`,
        { error: 'Query is nested more than 256 deep' },
      ],
      [`FT.SEARCH i ${'x'.repeat(2000)}*`, error('query string is too long')],
      ['FT.SEARCH i fox QUICKLY', { error: 'Unknown argument `QUICKLY` at position 1 for <main>' }],
      ['FT.SEARCH j fox', { error: 'j: no such index' }],
    ],
    'highlights and summaries': [
      ['FT.SEARCH i "@n:[2 2] hunt" HIGHLIGHT RETURN 1 title', [1, 'b', ['title', '<b>Hunting</b> owls']]],
      [
        'FT.SEARCH i mice SUMMARIZE FIELDS 1 body LEN 4 SEPARATOR / HIGHLIGHT TAGS [ ] RETURN 2 body title',
        [1, 'a', ['body', 'fox hunts [mice] in deep/', 'title', 'Red fox']],
      ],
      ['FT.SEARCH i fox HIGHLIGHT FIELDS 1 colour', error('No such property')],
    ],
    'synonyms reach the documents that were there, unless the scan is skipped': [
      ['FT.SYNUPDATE i 1 SKIPINITIALSCAN hare Rabbit', 'OK'],
      finds('rabbit', ''),
      ['FT.SYNUPDATE i 2 owls raptor', 'OK'],
      finds('rabbit | raptor', 'bc'),
      ['FT.SYNDUMP i', ['hare', ['1'], 'rabbit', ['1'], 'owls', ['2'], 'raptor', ['2']]],
    ],
    'the spell check suggests words of the index and of dictionaries': [
      ['FT.SPELLCHECK i "fix snow"', [['TERM', 'fix', [['0.5', 'fox']]]]],
      ['FT.SPELLCHECK i @title:mace', [['TERM', 'mace', []]]],
      ['FT.DICTADD words fig sneau'],
      [
        'FT.SPELLCHECK i fix TERMS INCLUDE words',
        [
          [
            'TERM',
            'fix',
            [
              ['0.5', 'fox'],
              ['0', 'fig'],
            ],
          ],
        ],
      ],
      ['FT.SPELLCHECK i sneau DISTANCE 3 TERMS EXCLUDE words', []],
      ['FT.SPELLCHECK i fix TERMS INCLUDE none', { error: 'Dict does not exist: none' }],
    ],
    'a query is explained as a tree': [
      [
        'FT.EXPLAIN i "@title:owls -@n:[(1 inf] @kind:{bi*}" DIALECT 2',
        'INTERSECT {\n  @title:UNION {\n    @title:owls\n    @title:+owl(expanded)\n    @title:owl(expanded)\n  }\n' +
          '  NOT{\n    NUMERIC {1.000000 < @n <= inf}\n  }\n  TAG:@kind {\n    PREFIX{bi*}\n  }\n}\n',
      ],
      ['FT.EXPLAINCLI i %fix% VERBATIM', ['FUZZY{fix}', '']],
    ],
    'a profile follows the results': [
      ['FT.CONFIG SET _PRINT_PROFILE_CLOCK false', 'OK'],
      [
        'FT.PROFILE i SEARCH QUERY hare NOCONTENT',
        [
          [1, 'c'],
          [
            'Shards',
            [expect.arrayContaining([['Type', 'TEXT', 'Term', 'hare', 'Counter', 1, 'Size', 1]])],
            'Coordinator',
            [],
          ],
        ],
      ],
    ],
  });
});

describe('scores', () => {
  // "fox" has the frequencies 3 and 1, in documents of 9 and of 9 words, where the mean is 8.25.
  const bm25 = (frequency) =>
    (Math.log(2) * frequency * 2.2) / (frequency + 1.2 * (0.25 + (0.75 * 9) / 8.25));
  const scored = (rest, a, c) => [
    `FT.SEARCH i fox NOCONTENT WITHSCORES ${rest}`,
    [2, 'a', near(a), 'c', near(c)],
  ];
  casesAfter(FOREST, {
    'each scorer follows its formula': [
      scored('', bm25(3), bm25(1)),
      scored('SCORER BM25STD.NORM', 1, bm25(1) / bm25(3)),
      scored('SCORER BM25STD.TANH BM25STD_TANH_FACTOR 2', Math.tanh(bm25(3) / 2), Math.tanh(bm25(1) / 2)),
      scored('SCORER BM25', 3 / (3 + 1.2 * 4.625), 1 / (1 + 1.2 * 4.625)),
      scored('SCORER TFIDF', 1, 1 / 3),
      scored('SCORER TFIDF.DOCNORM', 3 / 9, 1 / 9),
      scored('SCORER DISMAX', 3, 1),
      scored('SCORER DOCSCORE', 1, 1),
      ['FT.SEARCH i fox SCORER LUCKY', { error: 'No such scorer LUCKY' }],
    ],
    'weights and optional words change the order': [
      ['FT.SEARCH i "fox ~hare" NOCONTENT DIALECT 2', [2, 'c', 'a']],
      ['FT.SEARCH i "mice | (night)=>{$weight: 9}" NOCONTENT', [2, 'b', 'a']],
    ],
    'a score is explained': [
      [
        'FT.SEARCH i "mice snow" NOCONTENT WITHSCORES EXPLAINSCORE SCORER TFIDF VERBATIM',
        [
          1,
          'a',
          [
            '0.5',
            [
              'Final TFIDF : words TFIDF 3.00 * document score 1.00 / norm 3 / slop 2',
              [
                [
                  '(Weight 1.00 * total children TFIDF 3.00)',
                  [
                    '(TFIDF 2.00 = Weight 1.00 * TF 1 * IDF 2.00)',
                    '(TFIDF 1.00 = Weight 1.00 * TF 1 * IDF 1.00)',
                  ],
                ],
              ],
            ],
          ],
        ],
      ],
    ],
    "a document's own score, language and payload come from its fields, which replies leave out": [
      ['FT.CREATE j PREFIX 1 j SCORE_FIELD s LANGUAGE_FIELD l PAYLOAD_FIELD p SCHEMA t TEXT'],
      ['HSET j1 t Katzen s 0.25 l german p ab'],
      [
        'FT.SEARCH j katze LANGUAGE german SCORER DOCSCORE WITHSCORES WITHPAYLOADS',
        [1, 'j1', '0.25', 'ab', ['t', 'Katzen']],
      ],
      ['FT.SEARCH j * SCORER HAMMING PAYLOAD ac WITHSCORES NOCONTENT', [1, 'j1', '0.5']],
      ['FT.GET j j1', ['t', 'Katzen']],
    ],
  });
});

describe('tags and numbers', () => {
  casesAfter(FOREST, {
    tags: [
      finds('@kind:{MAMMAL}', 'ac'),
      finds('@kind:{night owl | bird}', 'ab'),
      finds('@kind:{a\\-b}', 'b', OLD),
      finds('@kind:{"a-b"}', 'b'),
      finds('@kind:{*owl}', 'a'),
      finds('@kind:{night}', ''),
      ['FT.TAGVALS i kind', ['a-b', 'bird', 'mammal', 'night owl']],
      ['FT.TAGVALS i n', { error: 'Not a tag field' }],
    ],
    ranges: [
      finds('@n:[(1 3]', 'bc', OLD),
      finds('@n:[-inf (2] | @n>=4', 'ad'),
      finds('@n!=2 @n<4', 'ac'),
      finds('@n:[3]', 'c'),
      finds('fox', 'c', 'FILTER n (1 inf'),
    ],
    'sorting and paging': [
      ['FT.SEARCH i * NOCONTENT SORTBY n DESC LIMIT 1 2', [4, 'c', 'b']],
      ['FT.SEARCH i * NOCONTENT SORTBY kind DESC', [4, 'c', 'b', 'a', 'd']],
      ['FT.SEARCH i * LIMIT 0 0', [4]],
      [
        'FT.SEARCH i hare RETURN 4 title AS name n SORTBY n WITHSORTKEYS',
        [1, 'c', '#3', ['n', '3', 'name', 'Snow hare']],
      ],
      ['HSET a other 1'],
      ['FT.SEARCH i "@n:[0 9]" NOCONTENT', [4, 'b', 'c', 'd', 'a']],
      ['FT.SEARCH i * SORTBY other', error('not loaded nor in schema')],
    ],
  });
});

describe('other fields', () => {
  casesAfter([], {
    'a SORTABLE text sorts without its case, however long its common start': [
      ['FT.CREATE i SCHEMA t TEXT SORTABLE u TEXT SORTABLE UNF'],
      ['HSET a t "the same Z" u Z'],
      ['HSET b t "THE SAME y" u y'],
      ['HSET c x 1'],
      ['FT.SEARCH i * NOCONTENT SORTBY t', [3, 'b', 'a', 'c']],
      ['FT.SEARCH i * NOCONTENT SORTBY u DESC', [3, 'b', 'a', 'c']],
    ],
    'sounds, NOSTEM, and Chinese': [
      ['FT.CREATE i SCHEMA name TEXT PHONETIC dm:en plain TEXT NOSTEM n NUMERIC'],
      ['HSET a name Stephen plain running n 1'],
      finds('steven', 'a'),
      finds('@name:steven=>{$phonetic: false}', ''),
      finds('run', ''),
      ['FT.SEARCH i "@plain:(x=>{$phonetic: true})"', error('does not support phonetics')],
      ['FT.CREATE j LANGUAGE chinese SCHEMA t TEXT'],
      ['HSET b t "\\xe6\\x88\\x91\\xe5\\x96\\x9c\\xe6\\xac\\xa2\\xe6\\x95\\xb0\\xe6\\x8d\\xae"'],
      ['FT.SEARCH j "\\xe6\\x95\\xb0\\xe6\\x8d\\xae" NOCONTENT', [1, 'b']],
    ],
    'a field among many is told from the others': [
      [`FT.CREATE i SCHEMA n NUMERIC ${Array.from({ length: 40 }, (_, i) => `f${i} TEXT`).join(' ')}`],
      ['HSET a f20 reed f39 moss n 1'],
      ['HSET b f39 reed f0 moss n 2'],
      finds('@f39:reed', 'b'),
      finds('@f0|f20:(reed | moss)', 'ab'),
    ],
    'missing and empty values': [
      ['FT.CREATE i SCHEMA t TEXT INDEXEMPTY INDEXMISSING g TAG INDEXEMPTY u TEXT n NUMERIC'],
      ['HSET a t "" g x, n 1'],
      ['HSET b g x n 2'],
      finds('@t:""', 'a'),
      finds('@g:{""}', 'a'),
      finds('ismissing(@t)', 'b'),
      ['HDEL a t'],
      finds('ismissing(@t)', 'ab'),
      ['FT.SEARCH i ismissing(@g) DIALECT 2', error('INDEXMISSING')],
      [`FT.SEARCH i "@u:''" DIALECT 2`, error('INDEXEMPTY')],
    ],
    places: [
      ['FT.CREATE i SCHEMA at GEO n NUMERIC'],
      ['HSET a at 13.40,52.52 n 1'],
      ['HSET b at "13.06 52.39" n 2'],
      ['HSET c at 179.99,0 n 3'],
      finds('@at:[13.4 52.5 5 km]', 'a'),
      finds('@at:[13.4 52.5 20 mi]', 'ab', OLD),
      finds('*', 'c', 'GEOFILTER at -179.99 0 3000 m'),
      ['FT.SEARCH i "@at:[13 52 5 au]"', error('Invalid GeoFilter unit')],
    ],
    shapes: [
      ['FT.CREATE i SCHEMA s GEOSHAPE FLAT n NUMERIC'],
      ['HSET a s "POINT(2 2)" n 1'],
      ['HSET b s "POLYGON((-50 -50, 50 -50, 50 50, -50 50, -50 -50))" n 2'],
      ['HSET c s "POLYGON((70 0, 71 0, 71 1, 70 0))" n 3'],
      ['HSET d s "POINT(2" n 4'],
      ...Object.entries({ WITHIN: 'a', CONTAINS: 'b', INTERSECTS: 'ab', DISJOINT: 'c' }).map(
        ([relation, keys]) =>
          finds(`@s:[${relation} $p]`, keys, 'PARAMS 2 p "POLYGON((0 0, 4 0, 4 4, 0 4, 0 0))" DIALECT 3'),
      ),
    ],
  });
});

describe.each(['FLAT', 'HNSW'])('vectors in %s', (algorithm) => {
  const origin = `PARAMS 2 q ${blob(0, 0)} DIALECT 2`;
  casesAfter(
    [
      [`FT.CREATE i SCHEMA v VECTOR ${algorithm} 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2 g TAG n NUMERIC`],
      ...[...'abcd'].map((key, i) => [`HSET ${key} v ${blob(4 - i, 0)} g ${i % 2} n ${i}`]),
    ],
    {
      'the nearest, among those that a filter leaves': [
        [
          `FT.SEARCH i "*=>[KNN 2 @v $q AS d]" SORTBY d RETURN 1 d ${origin}`,
          [2, 'd', ['d', '1'], 'c', ['d', '4']],
        ],
        finds('@g:{0}=>[KNN 1 @v $q]', 'c', origin),
        finds('*=>[KNN 2 @v $q]', 'ab', `FILTER n 0 1 ${origin}`),
        finds('(@g:{7})=>[KNN 1 @v $q HYBRID_POLICY ADHOC_BF]', '', origin),
        [`HSET a v ${blob(0, 0.5)}`],
        [`FT.SEARCH i "*=>[KNN 1 @v $q]" RETURN 1 __v_score ${origin}`, [1, 'a', ['__v_score', '0.25']]],
      ],
      'a range is a clause like any other': [
        finds('@v:[VECTOR_RANGE 4 $q] | @n==0', 'acd', origin),
        [
          `FT.SEARCH i "@v:[VECTOR_RANGE 9 $q]=>{$YIELD_DISTANCE_AS: d} @g:{1}" SORTBY d DESC RETURN 1 d ${origin}`,
          [2, 'b', ['d', '9'], 'd', ['d', '1']],
        ],
      ],
      'what does not fit is refused': [
        ['FT.SEARCH i "*=>[KNN 1 @v $q]" PARAMS 2 q abc DIALECT 2', error('blob size (3)')],
        [`FT.SEARCH i "*=>[KNN 1 @v $q AS n]" ${origin}`, error('already exists in schema')],
        [`FT.SEARCH i "*=>[KNN 1 @v $q BATCH_SIZE 5]" ${origin}`, error('non-hybrid query')],
        ['HSET d v short'],
        finds('*', 'abc'),
      ],
    },
  );
});

describe('JSON', () => {
  const setUp = [
    [
      'FT.CREATE i ON JSON SCHEMA $.t AS t TEXT $.g AS g TAG $..p AS p NUMERIC $.n AS n NUMERIC SORTABLE ' +
        '$.e[*] AS e VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2',
    ],
    [`JSON.SET a $ '{"t":["calm water","loud gulls"],"g":true,"x":[{"p":1},{"p":9}],"n":1,"e":[[5],[1]]}'`],
    [`JSON.SET b $ '{"t":"water loud","g":["x,y",null],"p":5,"n":2,"e":[[2]]}'`],
    [`JSON.SET c $ '{"t":7,"n":3}'`],
  ];
  casesAfter(setUp, {
    'a field may have several values, and one of the wrong kind keeps the document out': [
      finds('*', 'ab'),
      finds('"water loud"', 'b'),
      finds('@g:{true}', 'a'),
      finds('@g:{x\\,y}', 'b'),
      finds('@p:[8 10]', 'a'),
      finds('*=>[KNN 1 @e $q]', 'a', `PARAMS 2 q ${blob(0)} DIALECT 2`),
      [`JSON.SET c $.t '"calm"'`],
      finds('calm', 'ac'),
    ],
    'dialect 3 returns all that a path finds': [
      ['FT.SEARCH i gulls RETURN 4 p $.x[0] AS x DIALECT 2', [1, 'a', ['p', '1', 'x', '{"p":1}']]],
      ['FT.SEARCH i gulls RETURN 2 p n DIALECT 3', [1, 'a', ['p', '[1,9]', 'n', '1']]],
      ['FT.SEARCH i gulls FORMAT EXPAND', error('only supported with RESP3')],
    ],
  });
  casesAfter(
    setUp,
    {
      'RESP3 has maps, and can have JSON in its own types': [
        [
          'FT.SEARCH i gulls RETURN 1 $.x FORMAT EXPAND',
          [
            ...['attributes', [], 'format', 'EXPAND', 'results'],
            [
              [
                'id',
                'a',
                'extra_attributes',
                [
                  '$.x',
                  [
                    [
                      ['p', 1],
                      ['p', 9],
                    ],
                  ],
                ],
                'values',
                [],
              ],
            ],
            ...['total_results', 1, 'warning', []],
          ],
        ],
      ],
    },
    3,
  );
});
