// A query as a tree. Text is in byte strings, with its escapes and parameters resolved.

import type { Position } from '../../../types/geo/geohash';
import { ALL_FIELDS, type Field, type FieldMask } from '../schema/definition';
import type { Relation } from '../shapes/relations';
import type { Interval } from '../storage/number-rows';

export const ANY_SLOP = -1;

export interface Radius extends Position {
  readonly radius: number;
  /** In lower case. */
  readonly unit: string;
}

export interface VectorClause {
  readonly field: Field;
  readonly blob: string;
  /** The parameter that gave the blob. */
  readonly parameter: string;
  /** The property that gets the distance. */
  distanceName: string | undefined;
  /** EF_RUNTIME and its like, as they were given. */
  readonly tuning: [name: string, value: string][];
}

export type Clause =
  | { readonly kind: 'term'; readonly text: string; readonly isExpansion?: boolean }
  | { readonly kind: 'affix'; readonly text: string; readonly isPrefix: boolean; readonly isSuffix: boolean }
  | { readonly kind: 'pattern'; readonly text: string }
  | { readonly kind: 'fuzzy'; readonly text: string; readonly distance: number }
  | { readonly kind: 'intersection' | 'phrase' | 'union' | 'not' | 'optional' | 'all' | 'none' }
  /** Its children are terms, affixes, patterns, and intersections for tags of several words. */
  | { readonly kind: 'tag' | 'missing'; readonly field: Field }
  | { readonly kind: 'range'; readonly field: Field; readonly interval: Interval }
  | { readonly kind: 'radius'; readonly field: Field; readonly circle: Radius }
  | { readonly kind: 'shape'; readonly field: Field; readonly relation: Relation; readonly text: string }
  /** Its child, if it has one, is its filter. */
  | { readonly kind: 'nearest'; readonly vector: VectorClause; readonly count: number }
  | { readonly kind: 'near'; readonly vector: VectorClause; readonly radius: number }
  | { readonly kind: 'keys'; readonly keys: readonly string[] };

export class QueryNode {
  /** The TEXT fields that it is limited to. */
  fields: FieldMask = ALL_FIELDS;
  weight = 1;
  slop: number = ANY_SLOP;
  isInOrder: boolean | undefined = undefined;
  isPhonetic: boolean | undefined = undefined;
  /** It stands for no stems, synonyms or sounds. */
  isVerbatim = false;

  constructor(
    readonly clause: Clause,
    readonly children: QueryNode[] = [],
  ) {}

  /** Whether nothing is said of it but its clause. */
  get isBare(): boolean {
    const { fields, weight, slop, isInOrder, isPhonetic } = this;
    return (
      fields === ALL_FIELDS &&
      weight === 1 &&
      slop === ANY_SLOP &&
      isInOrder === undefined &&
      isPhonetic === undefined
    );
  }

  limitTo(fields: FieldMask): this {
    this.fields &= fields;
    for (const child of this.children) child.limitTo(fields);
    return this;
  }

  /** Visits it, and then all below it. */
  forEach(visit: (node: QueryNode) => void): void {
    visit(this);
    for (const child of this.children) child.forEach(visit);
  }
}

/** Undefined stands for a part of a query that asks nothing, such as a stop word. */
export type Parsed = QueryNode | undefined;

export function termNode(text: string, isVerbatim = false): QueryNode {
  const node = new QueryNode({ kind: 'term', text });
  node.isVerbatim = isVerbatim;
  return node;
}

export function wrap(kind: 'not' | 'optional', child: Parsed): Parsed {
  return child && new QueryNode({ kind }, [child]);
}

/** Adds the right to the left if that is of the kind already. */
export function join(
  kind: 'intersection' | 'union',
  left: Parsed,
  right: Parsed,
  flattensRight = false,
): Parsed {
  if (!left || !right) return left ?? right;
  const isOpen = (node: QueryNode): boolean => node.clause.kind === kind && node.isBare;
  const joined = isOpen(left) ? left : new QueryNode({ kind }, [left]);
  if (flattensRight && isOpen(right)) for (const child of right.children) joined.children.push(child);
  else joined.children.push(right);
  return joined;
}
