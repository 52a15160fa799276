// The COMBINE clause: how the best of the text query and of the vector query become one ranking.

import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import type { Words } from '../words';
import { type ClauseRules, isAnything, isCount, isNumber, readClause, readScoreName } from './clauses';

const DEFAULTS = { WINDOW: 20, CONSTANT: 60, ALPHA: 0.3, BETA: 0.7 };
const COMMON: ClauseRules = { WINDOW: isCount, YIELD_SCORE_AS: isAnything };
const METHODS = {
  RRF: { ...COMMON, CONSTANT: isNumber },
  LINEAR: { ...COMMON, ALPHA: isNumber, BETA: isNumber },
};

export interface Fusion {
  /** Reciprocal rank fusion, or a weighted sum of the scores. */
  readonly method: keyof typeof METHODS;
  /** How many of each query's best take part. */
  readonly window: number;
  readonly constant: number;
  /** For the text query and the vector query. */
  readonly weights: readonly [alpha: number, beta: number];
  readonly scoreName: string | undefined;
}

/** A document among the best of one query. */
export interface Candidate {
  readonly doc: number;
  /** Among that query's matches. */
  readonly place: number;
  /** From 1. */
  readonly rank: number;
  readonly score: number;
}

export interface Fused {
  readonly doc: number;
  /** In the text query and in the vector query. */
  readonly candidates: (Candidate | undefined)[];
  score: number;
}

function fusionOf(method: Fusion['method'], values: ReadonlyMap<string, string>): Fusion {
  const number = (name: keyof typeof DEFAULTS): number =>
    parseDoubleText(values.get(name) ?? String(DEFAULTS[name]));
  return {
    method,
    window: number('WINDOW'),
    constant: number('CONSTANT'),
    weights: [number('ALPHA'), number('BETA')],
    scoreName: values.get('YIELD_SCORE_AS'),
  };
}

export function usualFusion(): Fusion {
  return fusionOf('RRF', new Map());
}

export function readFusion(words: Words): Fusion {
  const method = (['RRF', 'LINEAR'] as const).find((it) => words.take(it));
  if (!method) throw new ReplyError('COMBINE: Invalid value for argument');
  const values = readClause(words, method, METHODS[method]);
  if (values.has('ALPHA') !== values.has('BETA'))
    throw new ReplyError(`Missing value for ${values.has('ALPHA') ? 'BETA' : 'ALPHA'}`);
  const scoreName = readScoreName(words);
  if (scoreName === undefined) return fusionOf(method, values);
  if (values.has('YIELD_SCORE_AS')) throw new ReplyError('YIELD_SCORE_AS specified more than once');
  return { ...fusionOf(method, values), scoreName };
}

/** In no order. */
export function fuse(
  { method, constant, weights }: Fusion,
  lists: readonly (readonly Candidate[])[],
): Fused[] {
  const byDoc = new Map<number, Fused>();
  lists.forEach((list, side) => {
    for (const candidate of list) {
      const { doc, rank, score } = candidate;
      const fused = byDoc.get(doc) ?? { doc, candidates: [undefined, undefined], score: 0 };
      fused.candidates[side] = candidate;
      fused.score += method === 'RRF' ? 1 / (constant + rank) : weights[side] * score;
      byDoc.set(doc, fused);
    }
  });
  return [...byDoc.values()];
}
