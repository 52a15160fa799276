// The VSIM clause.

import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import type { SearchIndex } from '../indexing/search-index';
import { usualDistanceName } from '../query/attributes';
import { QueryNode, type VectorClause } from '../query/nodes';
import type { QueryOptions } from '../query/options';
import { parseQuery } from '../query/query';
import type { VectorSettings } from '../schema/definition';
import type { Words } from '../words';
import { type ClauseRules, isAnything, isCount, readClause, readPairs, readScoreName } from './clauses';

const DEFAULT_K = 10;

const KNN: ClauseRules = { K: isCount, EF_RUNTIME: isCount, SHARD_K_RATIO: isAnything };
const RANGE: ClauseRules = {
  RADIUS: (text) => parseDoubleText(text) >= 0,
  EPSILON: (text) => parseDoubleText(text) > 0,
};
const FILTER: ClauseRules = { POLICY: (text) => /^(ADHOC|BATCHES)$/i.test(text), BATCH_SIZE: isCount };

/** From a distance to a score that rises with nearness. Redis's formula for IP falls with it, which is a fault. */
export const SIMILARITIES: Readonly<Record<VectorSettings['metric'], (distance: number) => number>> = {
  L2: (distance) => 1 / (1 + distance),
  IP: (distance) => (2 - distance) / 2,
  COSINE: (distance) => (2 - distance) / 2,
};

export interface VectorSearch {
  readonly fieldName: string;
  readonly parameter: string;
  readonly count: number;
  /** Undefined for KNN. */
  readonly radius: number | undefined;
  /** By the names that a query gives them. */
  readonly tuning: ReadonlyMap<string, string>;
  readonly filter: string | undefined;
  /** The property that gets the similarity. */
  readonly scoreName: string | undefined;
}

/** From after the word VSIM. */
export function readVectorSearch(words: Words): VectorSearch {
  const field = words.text(new ReplyError('Missing vector field name'));
  if (!field.startsWith('@')) throw new ReplyError('Missing @ prefix for vector field name');
  const vector = words.text(new ReplyError('Missing vector argument'));
  if (!vector.startsWith('$'))
    throw new ReplyError('Invalid vector argument, expected a parameter name starting with $');
  const tuning = readMethod(words);
  const [count, radius] = ['K', 'RADIUS'].map((name) => {
    const text = tuning.get(name);
    return tuning.delete(name) ? parseDoubleText(text as string) : undefined;
  });
  // The docs have the name before the filter, and Redis after it.
  const earlyName = readScoreName(words);
  const filter = words.take('FILTER') ? readFilter(words, tuning) : undefined;
  const scoreName = earlyName ?? readScoreName(words);
  return {
    fieldName: field.slice(1),
    parameter: vector.slice(1),
    count: count ?? DEFAULT_K,
    radius,
    tuning,
    filter,
    scoreName,
  };
}

function readMethod(words: Words): Map<string, string> {
  const isKnn = words.take('KNN');
  if (!isKnn && !words.take('RANGE')) return new Map();
  const values = isKnn ? readClause(words, 'KNN', KNN) : readClause(words, 'RANGE', RANGE);
  const required = isKnn ? 'K' : 'RADIUS';
  if (!values.has(required)) throw new ReplyError(`Missing required argument ${required}`);
  return values;
}

/** A query alone, or a count and then a query with options. */
function readFilter(words: Words, tuning: Map<string, string>): string {
  const missing = new ReplyError('Missing filter-expression for FILTER');
  const count = /^\d+$/.test(words.peek()) ? words.integer(missing, 1) : 1;
  const filter = words.text(missing);
  for (const [name, value] of readPairs(words, count - 1, 'FILTER', FILTER)) {
    if (name === 'POLICY') tuning.set('HYBRID_POLICY', value.replace(/ADHOC/i, 'ADHOC_BF'));
    else tuning.set(name, value);
  }
  return filter;
}

/** A query that may not measure vectors itself. */
export function parsePlainQuery(
  index: SearchIndex,
  text: string,
  options: QueryOptions,
  clause: string,
): QueryNode {
  const root = parseQuery(index, text, options);
  root.forEach((node) => {
    if ('vector' in node.clause)
      throw new ReplyError(`Vector expressions are not allowed in FT.HYBRID ${clause}`);
  });
  return root;
}

export function vectorClauseOf(
  index: SearchIndex,
  search: VectorSearch,
  { params }: QueryOptions,
): VectorClause {
  const { fieldName, parameter, tuning } = search;
  const [field, blob] = [index.field(fieldName), params.get(parameter)];
  if (!field?.vector) throw new ReplyError(`Expected a VECTOR field \`${fieldName}\``);
  if (blob === undefined) throw new ReplyError(`No such parameter \`${parameter}\``);
  return { field, blob, parameter, distanceName: usualDistanceName({ field }), tuning: [...tuning] };
}

/** `window` is how many of the nearest can matter. */
export function vectorQueryOf(
  index: SearchIndex,
  { count, radius, filter }: VectorSearch,
  vector: VectorClause,
  options: QueryOptions,
  window: number,
): QueryNode {
  const filters = filter === undefined ? [] : [parsePlainQuery(index, filter, options, 'VSIM FILTER')];
  if (radius === undefined)
    return new QueryNode({ kind: 'nearest', vector, count: Math.min(count, window) }, filters);
  const range = new QueryNode({ kind: 'near', vector, radius });
  return filters.length === 0 ? range : new QueryNode({ kind: 'intersection' }, [...filters, range]);
}
