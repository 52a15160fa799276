import { ReplyError } from '../../../base/errors';
import type { SearchIndex } from '../indexing/search-index';
import { NO_HITS } from '../plans/hits';
import { Matches } from '../plans/matches';
import { Planner } from '../plans/planner';
import { Scoring } from '../plans/scoring';
import { ALL_FIELDS, isInMask } from '../schema/definition';
import { Budget, TIMED_OUT } from './budget';
import { Expansion } from './expansion';
import { FirstGrammar } from './first-grammar';
import { QueryNode } from './nodes';
import type { QueryOptions } from './options';
import { SecondGrammar } from './second-grammar';

const NO_STOP_WORDS: ReadonlySet<string> = new Set();
const NOT_INDEXED_EMPTY = new ReplyError(
  'Use `INDEXEMPTY` in field creation in order to index and query for empty strings',
);

/** The tree of a query as it is written. */
export function parseQuery(index: SearchIndex, text: string, options: QueryOptions): QueryNode {
  const { dialect, params, keepsStopWords } = options;
  const stopWords = keepsStopWords ? NO_STOP_WORDS : index.contents.text.stopWords;
  const scope = { dialect, params, stopWords, field: (name: string) => index.field(name) };
  index.dialectsUsed.add(dialect);
  return (dialect === 1 ? new FirstGrammar(text, scope) : new SecondGrammar(text, scope)).parse();
}

/** A query of one index, for one command. */
export class Query {
  readonly root: QueryNode;
  /** The properties that get the distances of its vector clauses. */
  readonly distanceNames: string[] = [];
  readonly budget: Budget;
  /** What a reply in RESP3 says of results that are not whole. */
  warning: string | undefined = undefined;

  /** Throws a `ReplyError` for a query that is not well formed. */
  constructor(
    readonly index: SearchIndex,
    query: string | QueryNode,
    readonly options: QueryOptions,
  ) {
    const { language = index.definition.language, expander, isVerbatim } = options;
    this.budget = new Budget(index.engine.clock, options.timeoutMs);
    const root = this.withFilters(typeof query === 'string' ? parseQuery(index, query, options) : query);
    this.check(root, false);
    this.root =
      isVerbatim || !expander ? root : new Expansion(index, language, expander, this.budget).of(root);
  }

  /** Throws once the query has run out of time. */
  checkTime(): void {
    this.budget.check();
  }

  /** The live documents that match. Without `isScored`, every score is 0. */
  run(isScored: boolean): Matches {
    const { index, options } = this;
    const scoring = new Scoring(index, options);
    const planner = new Planner(index, options, this.budget, isScored ? scoring : undefined);
    try {
      const plan = planner.plan(this.root);
      const matches = new Matches(index, planner, plan, plan.find(undefined));
      if (planner.isCutShort) this.warning = 'Max prefix expansions limit was reached';
      return matches;
    } catch (error) {
      if (error !== TIMED_OUT || index.engine.config.get('search-on-timeout') === 'fail') throw error;
      this.warning = TIMED_OUT.message;
      return new Matches(index, planner, planner.nothing(), NO_HITS);
    }
  }

  /** They go under a search for the nearest, so that it finds as many as it was asked for. */
  private withFilters(root: QueryNode): QueryNode {
    const { filters, keys } = this.options;
    const added = keys ? [new QueryNode({ kind: 'keys', keys }), ...filters] : filters;
    if (added.length === 0) return root;
    if (root.clause.kind === 'intersection') root.children.unshift(...added);
    else if (root.clause.kind !== 'nearest') return new QueryNode({ kind: 'intersection' }, [...added, root]);
    else root.children[0] = new QueryNode({ kind: 'intersection' }, [...added, ...root.children]);
    return root;
  }

  private check(node: QueryNode, isTag: boolean): void {
    const { clause } = node;
    if ('vector' in clause && clause.vector.distanceName !== undefined)
      this.addDistanceName(clause.vector.distanceName);
    if (clause.kind === 'term' && clause.text === '' && !isTag) this.checkEmpty(node);
    for (const child of node.children) this.check(child, isTag || clause.kind === 'tag');
  }

  private addDistanceName(name: string): void {
    if (this.index.field(name)) throw new ReplyError(`Property \`${name}\` already exists in schema`);
    if (this.distanceNames.includes(name))
      throw new ReplyError(`Property \`${name}\` specified more than once`);
    this.distanceNames.push(name);
  }

  private checkEmpty({ fields }: QueryNode): void {
    const named = this.index.definition.textFields.filter(({ textId }) => isInMask(textId, fields));
    if (fields !== ALL_FIELDS && named.length > 0 && !named.some(({ indexesEmpty }) => indexesEmpty))
      throw NOT_INDEXED_EMPTY;
  }
}
