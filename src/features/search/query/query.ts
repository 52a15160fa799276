import { ReplyError } from '../../../base/errors';
import type { SearchIndex } from '../indexing/search-index';
import { NO_HITS } from '../plans/hits';
import { Matches } from '../plans/matches';
import { Planner } from '../plans/planner';
import { Scoring } from '../plans/scoring';
import { Budget, TIMED_OUT } from './budget';
import { Checks } from './checks';
import { Expansion } from './expansion';
import { FirstGrammar } from './first-grammar';
import { QueryNode } from './nodes';
import type { QueryOptions } from './options';
import { SecondGrammar } from './second-grammar';

const MAX_DISTANCE_NAMES = 1024;
const NO_STOP_WORDS: ReadonlySet<string> = new Set();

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
    this.budget = new Budget(index.engine.clock, options.timeoutMs);
    this.root = this.withFilters(typeof query === 'string' ? parseQuery(index, query, options) : query);
    this.root.forEach(({ clause }) => {
      if ('vector' in clause) this.addDistanceName(clause.vector.distanceName);
    });
    try {
      new Checks(index.definition, options, this.budget).check(this.root);
      this.root = this.expanded(this.root);
    } catch (error) {
      this.giveUp(error);
      this.root = new QueryNode({ kind: 'none' });
    }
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
      this.giveUp(error);
      return new Matches(index, planner, planner.nothing(), NO_HITS);
    }
  }

  /** Throws the error again, unless it is a timeout and the server answers those with a warning. */
  private giveUp(error: unknown): void {
    if (error !== TIMED_OUT || this.index.engine.config.get('search-on-timeout') === 'fail') throw error;
    this.warning = TIMED_OUT.message;
  }

  private expanded(root: QueryNode): QueryNode {
    const { language = this.index.definition.language, expander, isVerbatim } = this.options;
    return isVerbatim || !expander
      ? root
      : new Expansion(this.index, language, expander, this.budget).of(root);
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

  private addDistanceName(name: string | undefined): void {
    if (name === undefined) return;
    if (this.index.field(name)) throw new ReplyError(`Property \`${name}\` already exists in schema`);
    if (this.distanceNames.includes(name))
      throw new ReplyError(`Property \`${name}\` specified more than once`);
    if (this.distanceNames.push(name) > MAX_DISTANCE_NAMES)
      throw new ReplyError(`Query yields more than ${MAX_DISTANCE_NAMES} distances`);
  }
}
