import { ReplyError } from '../../../base/errors';
import type { SearchConfig } from '../host';
import { LISTING_DIALECT } from '../indexing/source';
import { readLanguage } from '../schema/index-options';
import { MAX_DIALECT, MAX_TANH_FACTOR, SCORER_NAMES } from '../settings';
import { type OptionTable, setting, type Words } from '../words';
import { EXPANDERS, type Expander } from './expansion';
import { ANY_SLOP, type QueryNode } from './nodes';

export type ScorerName = (typeof SCORER_NAMES)[number];

const NOT_A_DIALECT = new ReplyError(`DIALECT requires a non negative integer >=1 and <= ${MAX_DIALECT}`);
const NOT_A_TIMEOUT = new ReplyError('TIMEOUT requires a non negative integer');
const NOT_A_FACTOR = new ReplyError(`BM25STD_TANH_FACTOR must be between 1 and ${MAX_TANH_FACTOR} inclusive`);

function readParams({ params }: QueryOptions, words: Words): void {
  const pairs = words.group('PARAMS');
  if (params.size > 0)
    throw new ReplyError('Multiple PARAMS are not allowed. Parameters can be defined only once');
  if (pairs.isAtEnd || pairs.remaining % 2 === 1)
    throw new ReplyError('Parameters must be specified in PARAM VALUE pairs');
  while (!pairs.isAtEnd) {
    const name = pairs.text();
    if (params.has(name)) throw new ReplyError(`Duplicate parameter \`${name}\``);
    params.set(name, pairs.text());
  }
}

const OPTIONS: OptionTable<QueryOptions> = {
  PARAMS: readParams,
  DIALECT(options, words) {
    if (words.isAtEnd) throw new ReplyError('Need an argument for DIALECT');
    options.dialect = words.integer(NOT_A_DIALECT, 1, MAX_DIALECT);
    options.namesDialect = true;
  },
  TIMEOUT(options, words) {
    if (words.isAtEnd) throw new ReplyError('Need argument for TIMEOUT');
    options.timeoutMs = words.integer(NOT_A_TIMEOUT);
  },
  FORMAT(options, words) {
    const format = words.text(new ReplyError('Need an argument for FORMAT'));
    if (!/^(EXPAND|STRING)$/i.test(format)) throw new ReplyError(`FORMAT ${format} is not supported`);
    options.isExpanded = format.toUpperCase() === 'EXPAND';
  },
  SLOP(options, words, name) {
    options.slop = Math.max(ANY_SLOP, Math.trunc(words.double(name)));
  },
  LANGUAGE(options, words) {
    options.language = readLanguage(words, 'No such language');
  },
  SCORER(options, words, name) {
    const given = words.text(name);
    const scorer = SCORER_NAMES.find((it) => it === given);
    if (!scorer) throw new ReplyError(`No such scorer ${given}`);
    options.scorer = scorer;
  },
  EXPANDER(options, words, name) {
    const given = words.text(name);
    options.expander = EXPANDERS.find((it) => it === given);
  },
  PAYLOAD(options, words, name) {
    options.payload = words.text(name);
  },
  INKEYS(options, words, name) {
    options.keys = words.list(name);
  },
  INFIELDS(options, words, name) {
    options.fields = words.list(name);
  },
  BM25STD_TANH_FACTOR(options, words) {
    options.tanhFactor = words.integer(NOT_A_FACTOR, 1, MAX_TANH_FACTOR);
  },
  VERBATIM: setting<QueryOptions>({ isVerbatim: true }),
  NOSTOPWORDS: setting<QueryOptions>({ keepsStopWords: true }),
  INORDER: setting<QueryOptions>({ isInOrder: true }),
  // Totals are always exact.
  WITHCOUNT: setting<QueryOptions>({}),
  WITHOUTCOUNT: setting<QueryOptions>({}),
};

/** What the commands that take a query all say of it. */
export class QueryOptions {
  dialect: number;
  namesDialect = false;
  timeoutMs: number;
  scorer: ScorerName;
  tanhFactor: number;
  readonly params = new Map<string, string>();
  /** FORMAT EXPAND. */
  isExpanded = false;
  isVerbatim = false;
  keepsStopWords = false;
  slop: number = ANY_SLOP;
  isInOrder = false;
  language: string | undefined = undefined;
  /** Undefined for one that there is not, which as in Redis expands nothing. */
  expander: Expander | undefined = 'DEFAULT';
  payload = '';
  keys: readonly string[] | undefined = undefined;
  fields: readonly string[] = [];
  /** Clauses that results must match besides the query. */
  readonly filters: QueryNode[] = [];
  /** Redis lets `@tag:{""}` pass without INDEXEMPTY in a query that needs neither scores nor highlights. */
  refusesEmptyTags = false;
  /** For FT.PROFILE. */
  isTimed = false;

  constructor(config: SearchConfig) {
    this.dialect = config.get('search-default-dialect');
    this.timeoutMs = config.get('search-timeout');
    this.scorer = config.get('search-default-scorer');
    this.tanhFactor = config.get('search-bm25std-tanh-factor');
  }

  /** The dialect to load values in. */
  get loadingDialect(): number {
    return this.isExpanded ? Math.max(this.dialect, LISTING_DIALECT) : this.dialect;
  }

  /** Returns whether the next word started one of these. */
  read(words: Words): boolean {
    return words.dispatch(OPTIONS, this);
  }

  checkFormat(protocol: number, isJson: boolean): void {
    if (!this.isExpanded) return;
    if (this.namesDialect && this.dialect < LISTING_DIALECT)
      throw new ReplyError(`EXPAND format requires dialect ${LISTING_DIALECT} or greater`);
    if (protocol !== 3) throw new ReplyError('EXPAND format is only supported with RESP3');
    if (!isJson) throw new ReplyError('EXPAND format is only supported with JSON');
  }
}
