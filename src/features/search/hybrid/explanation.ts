import { formatFixed, formatGeneral } from '../../../base/numbers/printf';
import type { Explanation } from '../plans/scoring';
import type { Candidate, Fused, Fusion } from './fusion';
import type { HybridRequest } from './request';

const SIDES = ['text', 'vector'];
const FULL_DIGITS = 17;

const fourPlaces = (value: number): string => formatFixed(value, 4);

/** In Redis's words. `ofText` is the text scorer's own account. */
export function explainFused(
  request: HybridRequest,
  { candidates, score }: Fused,
  ofText: Explanation | undefined,
): Explanation {
  const { fusion, options, vector } = request;
  const { method, window, constant, weights } = fusion;
  const isLinear = method === 'LINEAR';
  const terms = candidates.map((candidate, side) => {
    if (!candidate) return `0 [${SIDES[side]}: no match]`;
    if (isLinear) return `${fourPlaces(weights[side])} * ${fourPlaces(candidate.score)}`;
    return `1 / (constant ${formatFixed(constant, 2)} + rank ${candidate.rank})`;
  });
  const settings = isLinear
    ? `alpha=${fourPlaces(weights[0])}, beta=${fourPlaces(weights[1])}, window=${window}`
    : `window=${window}, constant=${formatFixed(constant, 2)}`;

  const [share, ...textDetails] = shareOf(fusion, candidates[0], 0);
  const textBranch: Explanation = ofText
    ? [share, [[`Text scorer: ${options.scorer}`, [...textDetails, ofText]]]]
    : share;
  const vectorLines = shareOf(fusion, candidates[1], 1);
  const epsilon = vector.tuning.has('EPSILON') ? `, epsilon=${vector.tuning.get('EPSILON')}` : '';
  const vectorBranch: Explanation =
    vector.radius === undefined
      ? ['vector branch (KNN)', vectorLines]
      : [
          `vector branch (RANGE: radius=${fourPlaces(vector.radius)}${epsilon})`,
          [`matched within radius = ${candidates[1] !== undefined}`, ...vectorLines],
        ];
  return [
    `final score: ${terms.join(' + ')} = ${formatGeneral(score, FULL_DIGITS)}`,
    [[`Hybrid score (${method}: ${settings})`, [textBranch, vectorBranch]]],
  ];
}

function shareOf({ method, weights }: Fusion, candidate: Candidate | undefined, side: number): string[] {
  const name = SIDES[side];
  if (method === 'RRF') return [`${name} rank = ${candidate?.rank ?? '<no match>'}`];
  if (!candidate) return [`${name} contribution = <no match>`];
  const [weight, score, product] = [weights[side], candidate.score, weights[side] * candidate.score].map(
    fourPlaces,
  );
  return [`${name} contribution = ${weight} * ${score} = ${product}`, `normalized ${name} score = ${score}`];
}
