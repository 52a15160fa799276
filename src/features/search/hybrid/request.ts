import { ReplyError } from '../../../base/errors';
import { DEFAULT_LIMIT } from '../aggregate/pipeline';
import { Plan } from '../aggregate/plan';
import type { SearchConfig } from '../host';
import { QueryOptions } from '../query/options';
import type { Words } from '../words';
import { type Fusion, readFusion, usualFusion } from './fusion';
import { readVectorSearch, type VectorSearch } from './vector-search';

const LOWEST_DIALECT = 2;
const SUBQUERIES = '2';
const OPTIONS = ['PARAMS', 'TIMEOUT', 'FORMAT'];

const NO_DIALECT = new ReplyError(
  'DIALECT is not supported in FT.HYBRID or any of its subqueries. Please check the documentation on search-default-dialect configuration.',
);

/** What FT.HYBRID is asked, from SEARCH on. */
export class HybridRequest {
  readonly options: QueryOptions;
  readonly text: string;
  /** The property that gets the score of the text query. */
  textScoreName: string | undefined = undefined;
  readonly vector: VectorSearch;
  readonly fusion: Fusion;
  readonly plan: Plan;
  explains = false;

  constructor(words: Words, config: SearchConfig) {
    this.options = new QueryOptions(config);
    this.options.dialect = Math.max(LOWEST_DIALECT, this.options.dialect);
    this.plan = new Plan(config.get('search-max-search-results'), true);
    if (!words.take(SUBQUERIES) && /^\d+$/.test(words.peek()))
      throw new ReplyError('FT.HYBRID currently supports only two subqueries');
    if (!words.take('SEARCH')) throw new ReplyError('SEARCH keyword is required');
    this.text = words.text(new ReplyError('No query string provided for SEARCH'));
    this.readTextOptions(words);
    this.vector = readVectorSearch(words);
    this.fusion = words.take('COMBINE') ? readFusion(words) : usualFusion();
    this.readSteps(words);
  }

  private readTextOptions(words: Words): void {
    while (!words.take('VSIM')) {
      if (words.isAtEnd) throw new ReplyError('VSIM argument is required');
      if (words.take('DIALECT')) throw NO_DIALECT;
      if (words.take('YIELD_SCORE_AS')) this.textScoreName = words.text('YIELD_SCORE_AS');
      else if (words.peek().toUpperCase() === 'SCORER') this.options.read(words);
      else throw new ReplyError(`Unknown argument \`${words.peek()}\` in SEARCH`);
    }
  }

  private readSteps(words: Words): void {
    const { plan } = this;
    let isSorted = true;
    while (!words.isAtEnd) {
      const word = words.peek().toUpperCase();
      if (word === 'DIALECT') throw NO_DIALECT;
      if (word === 'WITHCURSOR') throw new ReplyError('WITHCURSOR is not supported on FT.HYBRID');
      if (OPTIONS.includes(word)) this.options.read(words);
      else if (words.take('NOSORT')) isSorted = false;
      else if (words.take('EXPLAINSCORE')) this.explains = true;
      else if (!plan.readStep(words) && !plan.readArrangement(words))
        throw new ReplyError(`${words.peek()}: Unknown argument`);
    }
    if (!isSorted && plan.steps.some((step) => step.kind === 'arrange' && step.keys))
      throw new ReplyError('NOSORT is not allowed with SORTBY');
    if (this.explains && plan.steps.some(({ kind }) => kind === 'group'))
      throw new ReplyError('EXPLAINSCORE is not supported with GROUPBY');
    if (isSorted) plan.arrangement().limit ??= DEFAULT_LIMIT;
  }
}
