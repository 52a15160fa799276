import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { DocSet } from '../indexing/doc-set';
import type { NumberIndex } from '../indexing/number-index';
import { isOnMap } from '../indexing/places';
import type { SearchIndex } from '../indexing/search-index';
import type { ShapeIndex } from '../indexing/shape-index';
import type { TagIndex } from '../indexing/tag-index';
import type { Terms } from '../indexing/terms';
import type { Budget } from '../query/budget';
import { ANY_SLOP, type Clause, type QueryNode, type VectorClause } from '../query/nodes';
import type { QueryOptions } from '../query/options';
import { ALL_FIELDS, type Field, type FieldMask, FieldType, maskOf, NO_FIELDS } from '../schema/definition';
import { NO_DOCS } from '../storage/doc-lists';
import { NO_ID } from '../storage/names';
import { lowerCase } from '../text/letters';
import {
  affixPattern,
  FuzzyPattern,
  MAX_PATTERN_BYTES,
  type TermPattern,
  wildcardPattern,
} from '../text/patterns';
import {
  allFilter,
  keysFilter,
  listFilter,
  missingFilter,
  radiusFilter,
  rangeFilter,
  shapeFilter,
} from './filters';
import { IntersectionPlan, NotPlan, OptionalPlan, type Proximity, UnionPlan } from './groups';
import { FilterPlan, TermPlan } from './leaves';
import type { Context, Plan } from './plan';
import type { Scoring } from './scoring';
import { NearestPlan, RangePlan } from './vectors';

const ADJACENT: Proximity = { slop: 0, isInOrder: true };

type Words = Extract<Clause, { text: string; kind: 'term' | 'affix' | 'pattern' | 'fuzzy' }>;

/** Where words are looked up. */
interface Vocabulary {
  readonly type: 'TEXT' | 'TAG';
  readonly terms: Terms;
  readonly fields: FieldMask;
  readonly isCaseSensitive: boolean;
}

/** Makes the plan of a query, from what the index holds now. Undefined stands for a plan that matches nothing. */
export class Planner implements Context {
  readonly isTimed: boolean;
  /** By the name of their property, the distances that the vector clauses have found. */
  readonly distances = new Map<string, ReadonlyMap<number, number>>();
  /** Whether a pattern has stood for more terms than it may. */
  isCutShort = false;
  private readonly fields: FieldMask;

  constructor(
    readonly index: SearchIndex,
    private readonly options: QueryOptions,
    readonly budget: Budget,
    readonly scoring: Scoring | undefined,
  ) {
    const named = options.fields.reduce((mask, name) => mask | maskOf(index.field(name)), NO_FIELDS);
    this.fields = options.fields.length > 0 ? named : ALL_FIELDS;
    this.isTimed = options.isTimed;
  }

  plan(node: QueryNode): Plan {
    return this.planIfAny(node) ?? this.nothing();
  }

  nothing(): Plan {
    return new FilterPlan(this, listFilter('EMPTY', NO_DOCS));
  }

  private planIfAny(node: QueryNode): Plan | undefined {
    const { clause, children, weight } = node;
    const { contents } = this.index;
    this.budget.step();
    switch (clause.kind) {
      case 'none':
        return undefined;
      case 'all':
        return new FilterPlan(this, allFilter(contents.documents));
      case 'keys':
        return new FilterPlan(this, keysFilter(contents.documents, clause.keys));
      case 'not':
        return new NotPlan(this, this.plan(children[0]));
      case 'optional':
        return new OptionalPlan(this, this.plan(children[0]), weight);
      case 'union':
        return this.union(
          children.map((child) => this.planIfAny(child)),
          weight,
          'UNION',
        );
      case 'intersection':
      case 'phrase':
        return this.intersection(node);
      case 'nearest':
        return this.measuring(
          clause.vector,
          new NearestPlan(
            this,
            clause.vector,
            clause.count,
            children.map((child) => this.plan(child)),
          ),
        );
      case 'near':
        return this.measuring(clause.vector, new RangePlan(this, clause.vector, clause.radius));
      case 'term':
      case 'affix':
      case 'pattern':
      case 'fuzzy': {
        const fields = node.fields & this.fields;
        return this.words(
          clause,
          { type: 'TEXT', terms: contents.text.terms, fields, isCaseSensitive: false },
          weight,
        );
      }
      default:
        return clause.field.isIndexed ? this.ofField(node, clause.field) : undefined;
    }
  }

  /** Dialect 1 lets a clause name a field of another type, and then nothing matches. */
  private ofField({ clause, children, weight }: QueryNode, field: Field): Plan | undefined {
    const { index, missing } = this.index.contents.partOf(field);
    if (clause.kind === 'missing') return new FilterPlan(this, missingFilter(missing as DocSet));
    if (clause.kind === 'range' && field.type === FieldType.Numeric)
      return new FilterPlan(this, rangeFilter(index as NumberIndex, clause.interval));
    if (clause.kind === 'radius' && field.type === FieldType.Geo && isOnMap(clause.circle))
      return new FilterPlan(this, radiusFilter(index as NumberIndex, clause.circle));
    if (clause.kind === 'shape')
      return new FilterPlan(this, shapeFilter(this, index as ShapeIndex, clause.relation, clause.text));
    if (clause.kind !== 'tag' || field.type !== FieldType.Tag) return undefined;
    const { isCaseSensitive } = field;
    const vocabulary = {
      type: 'TAG',
      terms: (index as TagIndex).terms,
      fields: ALL_FIELDS,
      isCaseSensitive,
    } as const;
    const plans = children.map((tag) =>
      this.words(wordsOfTag(tag), vocabulary, children.length > 1 ? 1 : weight),
    );
    return children.length > 1 ? this.union(plans, weight, 'TAG') : plans[0];
  }

  private measuring({ distanceName }: VectorClause, plan: NearestPlan | RangePlan): Plan {
    if (distanceName !== undefined) this.distances.set(distanceName, plan.distances);
    return plan;
  }

  private union(
    plans: readonly (Plan | undefined)[],
    weight: number,
    origin: string,
    takesFirst = false,
  ): Plan | undefined {
    const children = plans.filter((plan) => plan !== undefined);
    const isNeeded = children.length > 1 || (children.length === 1 && weight !== 1);
    return isNeeded ? new UnionPlan(this, children, weight, origin, takesFirst) : children[0];
  }

  private intersection(node: QueryNode): Plan | undefined {
    const plans = node.children.map((child) => this.planIfAny(child));
    if (plans.length <= 1) return this.union(plans, node.weight, 'UNION');
    if (!plans.every((plan) => plan !== undefined)) return undefined;
    return new IntersectionPlan(this, plans, this.proximityOf(node), node.weight);
  }

  private proximityOf({ clause, slop: own, isInOrder: isOwnInOrder }: QueryNode): Proximity | undefined {
    if (!this.index.definition.keepsPositions) return undefined;
    if (clause.kind === 'phrase') return ADJACENT;
    const slop = own === ANY_SLOP ? this.options.slop : own;
    const isInOrder = isOwnInOrder || this.options.isInOrder;
    if (slop !== ANY_SLOP) return { slop, isInOrder };
    return isInOrder ? { slop: Infinity, isInOrder } : undefined;
  }

  private words(clause: Words, vocabulary: Vocabulary, weight: number): Plan | undefined {
    const { type, terms, fields, isCaseSensitive } = vocabulary;
    const text = isCaseSensitive ? clause.text : lowerCase(clause.text);
    this.budget.step();
    if (clause.kind === 'term') {
      const id = terms.find(Slice.of(type === 'TEXT' ? clause.text : text));
      return id === NO_ID ? undefined : new TermPlan(this, type, terms, id, fields, weight);
    }
    if (text.length > MAX_PATTERN_BYTES)
      throw new ReplyError(
        `${clause.kind === 'pattern' ? 'Wildcard' : nameOf(clause)} query string is too long. Maximum allowed length is ${MAX_PATTERN_BYTES}`,
      );
    const pattern = this.patternOf(clause, text);
    const plans = this.expand(terms, pattern).map((id) => new TermPlan(this, type, terms, id, fields, 1));
    return this.union(plans, weight, `${nameOf(clause)} - ${text}`, true);
  }

  private patternOf(clause: Exclude<Words, { kind: 'term' }>, text: string): TermPattern | undefined {
    if (clause.kind === 'pattern') return wildcardPattern(text);
    if (clause.kind === 'fuzzy') return new FuzzyPattern(text, clause.distance);
    const isLongEnough = text.length >= this.index.engine.config.get('search-min-prefix');
    return isLongEnough ? affixPattern(text, clause.isPrefix, clause.isSuffix) : undefined;
  }

  private expand(terms: Terms, pattern: TermPattern | undefined): number[] {
    const limit = this.index.engine.config.get('search-max-prefix-expansions');
    const { liveness } = this.index;
    const ids: number[] = [];
    for (const id of pattern ? terms.matching(pattern, this.budget.step) : []) {
      if (liveness && !terms.someDoc(id, liveness)) continue;
      this.isCutShort ||= ids.length === limit;
      if (ids.length === limit) break;
      ids.push(id);
    }
    return ids;
  }
}

/** Words that stand side by side are one tag, with a space between them. */
function wordsOfTag({ clause, children }: QueryNode): Words {
  if (children.length === 0) return clause as Words;
  return { kind: 'term', text: children.map((word) => (word.clause as Words).text).join(' ') };
}

function nameOf(clause: Exclude<Words, { kind: 'term' }>): string {
  if (clause.kind !== 'affix') return clause.kind === 'fuzzy' ? 'FUZZY' : 'WILDCARD';
  if (!clause.isSuffix) return 'PREFIX';
  return clause.isPrefix ? 'INFIX' : 'SUFFIX';
}
