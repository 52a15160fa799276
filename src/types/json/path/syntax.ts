// What a path is read into. Names are canonical text, in quotes.

import type { JsonNode } from '../stored/node';

export type Selector =
  | { readonly kind: 'names'; readonly names: readonly string[] }
  | { readonly kind: 'indexes'; readonly indexes: readonly number[] }
  | { readonly kind: 'slice'; readonly start: number; readonly end: number; readonly step: number }
  | { readonly kind: 'all' }
  | { readonly kind: 'filter'; readonly test: Test };

export interface Step {
  readonly selector: Selector;
  /** Whether it applies at every depth. */
  readonly isRecursive: boolean;
}

/** Has a value, or several, or none. An operator is a call too. */
export type Term =
  | { readonly kind: 'query'; readonly from: '$' | '@'; readonly steps: readonly Step[] }
  | { readonly kind: 'literal'; readonly value: JsonNode }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Term[] };

/** Holds or does not. A term holds if it has a value. */
export type Test =
  | Term
  | { readonly kind: 'relation'; readonly name: string; readonly left: Term; readonly right: Term }
  | { readonly kind: 'not'; readonly test: Test }
  | { readonly kind: 'and' | 'or'; readonly tests: readonly Test[] };

export interface Path {
  /** Empty for the root, and for a projection. */
  readonly steps: readonly Step[];
  /** For a path that computes values instead of selecting them. */
  readonly projection: Term | undefined;
  /** Whether it names one place, with no wildcard, recursion, slice, union or filter. */
  readonly isSingleValued: boolean;
}
