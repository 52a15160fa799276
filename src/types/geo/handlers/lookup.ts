import type { Slice } from '../../../base/bytes/slice';
import { SortedSet } from '../../zset/sorted-set';
import { coverOf } from '../cover';
import { decodeScore, type Position } from '../geohash';
import { OUTSIDE, type Shape } from '../shapes';

export interface Match {
  readonly name: Slice;
  readonly score: number;
  /** In metres. */
  readonly distance: number;
}

export function positionOf(set: SortedSet | undefined, name: Slice): Position | undefined {
  const score = set?.scoreOf(name);
  return score === undefined ? undefined : decodeScore(score);
}

/** The first `limit` places that are found inside the shape. */
export function placesWithin(shown: SortedSet, centre: Position, shape: Shape, limit: number): Match[] {
  // Asking about each match costs less than ranks that leave due members out.
  const set = shown.hidesMembers ? new SortedSet(shown.entry) : shown;
  const matches: Match[] = [];
  const gauge = shape.around(centre);
  const { starts, span } = coverOf(centre, shape);
  for (const start of starts) {
    const rank = set.countBelowScore(start, false);
    let left = set.size - rank;
    if (left > 0) set.seek(rank);
    while (left > 0 && matches.length < limit) {
      const { score } = set;
      if (score >= start + span) break;
      const distance = gauge(decodeScore(score));
      if (distance !== OUTSIDE && (set === shown || shown.findLive(set.name)))
        matches.push({ name: set.name, score, distance });
      if (--left > 0) set.step(false);
    }
  }
  return matches;
}
