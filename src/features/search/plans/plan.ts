// A query is run a set at a time. Each plan gives its matches as an array of ids, and can be told to look only among
// those that others have left, so an intersection costs about what its narrowest part matches.

import type { SearchIndex } from '../indexing/search-index';
import type { Budget } from '../query/budget';
import type { FieldMask } from '../schema/definition';
import type { Docs } from '../storage/doc-lists';
import type { Hits } from './hits';
import type { Evidence, Scoring } from './scoring';

/** What all the plans of one query share. */
export interface Context {
  readonly index: SearchIndex;
  readonly budget: Budget;
  /** Undefined if no scores are wanted. */
  readonly scoring: Scoring | undefined;
  readonly isTimed: boolean;
}

/** Text terms by their ids, each with the fields that it is sought in. */
export type SoughtTerms = Map<number, FieldMask>;

export abstract class Plan {
  /** For FT.PROFILE: how many documents it has given, and the time that took with that of its children. */
  foundCount = 0;
  spentMs = 0;
  private sought: SoughtTerms | undefined = undefined;

  constructor(
    protected readonly context: Context,
    /** What FT.PROFILE calls it. */
    readonly type: string,
    /** About how many documents match. */
    readonly estimate: number,
    readonly children: readonly Plan[] = [],
  ) {}

  /** The terms whose positions in a document are those of this plan's match. */
  get terms(): SoughtTerms {
    if (this.sought) return this.sought;
    this.sought = new Map();
    this.addTerms(this.sought);
    return this.sought;
  }

  /** What FT.PROFILE says of it besides. */
  get details(): Readonly<Record<string, string>> {
    return {};
  }

  /** The matches among `within`, or among all documents. Those that are due may be there too. */
  find(within: Docs | undefined): Hits {
    const { budget, isTimed, index } = this.context;
    budget.spend(Math.min(this.estimate, within?.length ?? Infinity));
    if (!isTimed) return this.evaluate(within);
    const startedAt = index.engine.clock.elapsedMs();
    const hits = this.evaluate(within);
    this.spentMs += index.engine.clock.elapsedMs() - startedAt;
    this.foundCount += hits.docs.length;
    return hits;
  }

  /** Why one document matches, if it does. */
  abstract evidence(doc: number): Evidence | undefined;

  addTerms(terms: SoughtTerms): void {
    for (const child of this.children) child.addTerms(terms);
  }

  protected abstract evaluate(within: Docs | undefined): Hits;

  protected get allDocs(): Docs {
    return this.context.index.contents.documents.ids.list();
  }
}
