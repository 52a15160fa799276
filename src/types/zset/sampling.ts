import { sample } from '../../store/entries/sampling';
import type { ScoreVisitor, SortedSet } from './sorted-set';

/** See `sample`. */
export function sampleMembers(set: SortedSet, count: number, visit: ScoreVisitor): void {
  const { size } = set;
  const { random } = set.entry.storage;
  // Redis lists a whole set from its highest member down.
  if (count >= size) return set.walk(0, size, true, visit);
  const forEach = (visitRank: (rank: number) => void): void => {
    for (let rank = 0; rank < size; rank++) visitRank(rank);
  };
  // Those of a listpack come in their order.
  const draw = set.isListpack && count > 1 ? undefined : (): number => random.below(size);
  sample({ size, forEach, draw }, count, random, (rank) => {
    set.seek(rank);
    visit(set.name, set.score);
  });
}
