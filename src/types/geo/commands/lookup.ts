import type { Slice } from '../../../base/bytes/slice';
import type { SortedSet } from '../../zset/sorted-set';
import { coverOf } from '../cover';
import { decodeScore, type Position } from '../geohash';
import { OUTSIDE, type Shape } from '../shapes';

export interface Match {
  readonly name: Slice;
  readonly score: number;
  /** In metres. */
  readonly distance: number;
}

/** How many candidates are read between looks at whether there are enough matches. */
const CANDIDATES_PER_STEP = 256;

export function positionOf(set: SortedSet | undefined, name: Slice): Position | undefined {
  const score = set?.scoreOf(name);
  return score === undefined ? undefined : decodeScore(score);
}

/** The first `limit` places that are found inside the shape. */
export function placesWithin(set: SortedSet, centre: Position, shape: Shape, limit: number): Match[] {
  const matches: Match[] = [];
  const gauge = shape.around(centre);
  let distance = OUTSIDE;
  const isInside = (score: number): boolean => {
    distance = gauge(decodeScore(score));
    return distance !== OUTSIDE && matches.length < limit;
  };
  const keep = (name: Slice, score: number): void => {
    matches.push({ name, score, distance });
  };
  const { starts, span } = coverOf(centre, shape);
  for (const start of starts) {
    const end = set.countBelowScore(start + span, false);
    let rank = set.countBelowScore(start, false);
    for (; rank < end && matches.length < limit; rank += CANDIDATES_PER_STEP) {
      set.walkWhere(rank, Math.min(end, rank + CANDIDATES_PER_STEP), isInside, keep);
    }
  }
  return matches;
}
