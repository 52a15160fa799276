import type { Slice } from '../../base/bytes/slice';
import { emptyHistogram, estimate } from '../hyperloglog/estimate';
import { REGISTERS } from '../hyperloglog/format';
import { observe, rankOf, registerOf } from '../hyperloglog/hashing';
import { type Operands, visitUntil } from './algebra';

/** What PFCOUNT would say after a PFADD of all members. It may stop at any number from `limit` on. */
export function estimateUnion(operands: Operands, limit: number): number {
  const ranks = new Uint8Array(REGISTERS);
  const histogram = emptyHistogram();
  histogram[0] = REGISTERS;
  const add = (member: Slice): void => {
    const observation = observe(member);
    const register = registerOf(observation);
    const rank = rankOf(observation);
    if (rank <= ranks[register]) return;
    histogram[ranks[register]]--;
    histogram[rank]++;
    ranks[register] = rank;
  };
  const isDone = limit === Infinity ? undefined : (): boolean => estimate(histogram) >= limit;
  for (const set of operands) if (set) visitUntil(set, add, isDone);
  return estimate(histogram);
}
