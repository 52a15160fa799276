import { bytes, integer, oneOf, type ValuesOf, yesNo } from '../../engine/settings/setting';

export const MAX_DIALECT = 4;
export const MAX_TANH_FACTOR = 10_000;
export const MAX_RESULTS: number = 2 ** 31;

export const SCORER_NAMES = [
  'BM25STD',
  'BM25STD.NORM',
  'BM25STD.TANH',
  'BM25',
  'TFIDF',
  'TFIDF.DOCNORM',
  'DISMAX',
  'DOCSCORE',
  'HAMMING',
] as const;

export const settings = {
  'search-default-dialect': integer({
    summary: 'The dialect of a query that names none.',
    default: 1,
    min: 1,
    max: MAX_DIALECT,
  }),
  'search-default-scorer': oneOf(SCORER_NAMES, {
    summary: 'The scorer of a query that names none.',
    default: 'BM25STD',
  }),
  'search-timeout': integer({
    summary: 'The milliseconds that a query may run. 0 is no limit.',
    default: 500,
  }),
  'search-on-timeout': oneOf(['return', 'fail'], {
    summary: 'Whether a query that runs out of time gets an error, or no results and a warning.',
    default: 'fail',
  }),
  'search-min-prefix': integer({
    summary: 'A shorter prefix, suffix or infix matches nothing.',
    default: 2,
    min: 1,
  }),
  'search-max-prefix-expansions': integer({
    summary: 'How many terms a prefix, a pattern or a fuzzy term may stand for.',
    default: 200,
    min: 1,
  }),
  'search-min-stem-len': integer({
    summary: 'A shorter word is indexed without its stem.',
    default: 4,
    min: 2,
  }),
  'search-min-phonetic-term-len': integer({
    summary: 'A shorter word is indexed without its sound.',
    default: 3,
    min: 1,
  }),
  'search-multi-text-slop': integer({
    summary: 'How many positions lie between the texts of a JSON array.',
    default: 100,
    min: 1,
    max: 1_000_000,
    access: 'fixed',
  }),
  'search-max-search-results': integer({
    summary: 'The most that LIMIT may ask of FT.SEARCH.',
    default: 1_000_000,
    max: MAX_RESULTS,
  }),
  'search-max-aggregate-results': integer({
    summary: 'The most that LIMIT may ask of FT.AGGREGATE.',
    default: MAX_RESULTS,
    max: MAX_RESULTS,
  }),
  'search-max-aggregate-groups': integer({
    summary: 'How many groups a GROUPBY may make.',
    default: 1_000_000,
    min: 1,
    max: 2 ** 26,
  }),
  'search-max-aggregate-memory': bytes({
    summary:
      'What one aggregation may hold. All of them together get no more than a quarter of the JavaScript heap.',
    default: 1024 ** 3,
    max: 1024 ** 3,
  }),
  'search-cursor-max-idle': integer({
    summary: 'The milliseconds that a cursor is kept unread.',
    default: 300_000,
    min: 1,
  }),
  'search-index-cursor-limit': integer({ summary: 'How many cursors an index may have.', default: 128 }),
  'search-bm25std-tanh-factor': integer({
    summary: 'What BM25STD.TANH divides a score by.',
    default: 4,
    min: 1,
    max: MAX_TANH_FACTOR,
  }),
  'search-_print-profile-clock': yesNo({ summary: 'Whether FT.PROFILE shows times.', default: true }),
};

export type SearchSettings = ValuesOf<typeof settings>;
