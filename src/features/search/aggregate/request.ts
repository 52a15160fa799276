import { ReplyError } from '../../../base/errors';
import type { SearchConfig } from '../host';
import { QueryOptions } from '../query/options';
import { type OptionTable, setting, type Words } from '../words';
import { DEFAULT_LIMIT } from './pipeline';
import { Plan } from './plan';

const DEFAULT_CURSOR_COUNT = 1000;
const UNCOUNTED_DIALECT = 4;
/** The options of the query that may also follow a step. */
const LATE_OPTIONS = ['PARAMS', 'DIALECT', 'TIMEOUT', 'FORMAT', 'BM25STD_TANH_FACTOR'];

export interface CursorSettings {
  count: number;
  maxIdleMs: number;
}

function unsupported(_request: AggregateRequest, _words: Words, name: string): never {
  throw new ReplyError(`${name} is not supported on FT.AGGREGATE`);
}

const EARLY_OPTIONS: OptionTable<AggregateRequest> = {
  ADDSCORES: setting<AggregateRequest>({ addsScores: true }),
  WITHCOUNT: setting<AggregateRequest>({ withCount: true }),
  WITHOUTCOUNT: setting<AggregateRequest>({ withCount: false }),
  RETURN: unsupported,
  SUMMARIZE: unsupported,
  HIGHLIGHT: unsupported,
  WITHSCORES: unsupported,
  EXPLAINSCORE: unsupported,
};

/** What FT.AGGREGATE is asked, from its query on. */
export class AggregateRequest {
  readonly query: string;
  readonly options: QueryOptions;
  readonly plan: Plan;
  addsScores = false;
  withCount: boolean | undefined = undefined;
  cursor: CursorSettings | undefined = undefined;

  constructor(
    words: Words,
    private readonly config: SearchConfig,
  ) {
    const start = words.at;
    this.query = words.text();
    this.options = new QueryOptions(config);
    this.plan = new Plan(config.get('search-max-aggregate-results'));
    while (words.dispatch(EARLY_OPTIONS, this) || this.options.read(words) || this.readAnywhere(words));
    this.options.refusesEmptyTags = this.addsScores;
    while (!words.isAtEnd) {
      if (this.plan.readStep(words) || this.readAnywhere(words)) continue;
      if (LATE_OPTIONS.includes(words.peek().toUpperCase())) this.options.read(words);
      else
        throw new ReplyError(
          `Unknown argument \`${words.peek()}\` at position ${words.at - start} for <main>`,
        );
    }
  }

  /** With WITHOUTCOUNT, which is the default of dialect 4, Redis reports no more than the page. */
  reportedTotal(total: number): number {
    const { withCount = this.options.dialect < UNCOUNTED_DIALECT, plan } = this;
    if (withCount || plan.onlyCounts) return total;
    const { offset = 0, limit = DEFAULT_LIMIT } = plan.lastArrangement ?? {};
    return Math.min(limit, Math.max(0, total - offset));
  }

  private readAnywhere(words: Words): boolean {
    if (!words.take('WITHCURSOR')) return this.plan.readArrangement(words);
    const maxIdleMs = this.config.get('search-cursor-max-idle');
    this.cursor = { count: DEFAULT_CURSOR_COUNT, maxIdleMs };
    for (;;) {
      if (words.take('COUNT')) this.cursor.count = words.integer('COUNT', 1);
      else if (words.take('MAXIDLE'))
        this.cursor.maxIdleMs = Math.min(maxIdleMs, words.integer('MAXIDLE', 1));
      else return true;
    }
  }
}
