import type { Terms } from '../indexing/terms';
import { ALL_FIELDS, type FieldMask } from '../schema/definition';
import { common, type Docs, keepDocs } from '../storage/doc-lists';
import { type Hits, unscored } from './hits';
import { type Context, Plan, type SoughtTerms } from './plan';
import type { Evidence, Leaf } from './scoring';

/** A word of the text, or a tag. */
export class TermPlan extends Plan {
  private readonly leaf: Leaf;

  constructor(
    context: Context,
    type: 'TEXT' | 'TAG',
    private readonly source: Terms,
    private readonly id: number,
    private readonly fields: FieldMask,
    weight: number,
  ) {
    super(context, type, source.countOf(id));
    this.leaf = { kind: 'term', weight, documentCount: this.estimate };
  }

  override get details(): Record<string, string> {
    return { Term: this.source.nameOf(this.id).toString() };
  }

  override addTerms(terms: SoughtTerms): void {
    if (this.type === 'TEXT') terms.set(this.id, this.fields | (terms.get(this.id) ?? 0n));
  }

  evidence(doc: number): Evidence | undefined {
    const { docs, frequencies } = this.read(Int32Array.of(doc));
    if (docs.length === 0) return undefined;
    return { leaf: this.leaf, frequency: frequencies?.[0] ?? 1, term: this.details.Term, terms: this.terms };
  }

  protected evaluate(within: Docs | undefined): Hits {
    const { docs, frequencies } = this.read(within);
    return { docs, scores: this.context.scoring?.ofLeaf(this.leaf, docs, frequencies) };
  }

  private read(within: Docs | undefined): { docs: Docs; frequencies: Int32Array | undefined } {
    const { keepsFields, keepsFrequencies } = this.context.index.definition;
    const postings = this.source.read(this.id, keepsFields ? this.fields : ALL_FIELDS, within);
    return this.type === 'TEXT' && keepsFrequencies
      ? postings
      : { docs: postings.docs, frequencies: undefined };
  }
}

/** A way to list some documents, and one to tell whether a document is among them. */
export interface Filter {
  readonly type: string;
  readonly estimate: number;
  readonly details?: Readonly<Record<string, string>>;
  /** What it is worth to the scorers. */
  readonly kind: Leaf['kind'];
  list(): Docs;
  /** Without it, the list is made whatever there is to look among. */
  readonly has?: (doc: number) => boolean;
}

/** Any other clause that has none below it. */
export class FilterPlan extends Plan {
  private readonly leaf: Leaf;

  constructor(
    context: Context,
    private readonly filter: Filter,
    weight = 1,
  ) {
    super(context, filter.type, filter.estimate);
    this.leaf = { kind: filter.kind, weight, documentCount: filter.estimate };
  }

  override get details(): Readonly<Record<string, string>> {
    return this.filter.details ?? {};
  }

  evidence(doc: number): Evidence | undefined {
    return this.select(Int32Array.of(doc)).length > 0 ? { leaf: this.leaf, frequency: 1 } : undefined;
  }

  protected evaluate(within: Docs | undefined): Hits {
    const docs = this.select(within);
    const { scoring } = this.context;
    return scoring ? { docs, scores: scoring.ofLeaf(this.leaf, docs, undefined) } : unscored(docs);
  }

  private select(within: Docs | undefined): Docs {
    const { filter } = this;
    return within && filter.has ? keepDocs(within, filter.has) : common(filter.list(), within);
  }
}
