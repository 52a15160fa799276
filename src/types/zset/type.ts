import { formatDouble } from '../../base/numbers/double';
import { Digest } from '../../store/entries/digest';
import type { ValueType } from '../../store/entries/value-type';
import { SORTED_SET_CODEC } from './codec';
import { LEAF_HEADER_BYTES } from './leaf/leaf';
import { prefetch } from './prefetching';
import { visitSlots } from './slots';
import { SortedSet } from './sorted-set';

export const SORTED_SET: ValueType<SortedSet> = {
  code: 3,
  name: 'zset',
  emptyBytes: LEAF_HEADER_BYTES,
  open: (entry) => new SortedSet(entry),
  codec: SORTED_SET_CODEC,
  visitSlots,
  prefetch,
  digest: (set, digest) =>
    set.forEach((name, score) => void digest.add(new Digest().mix(name).mix(formatDouble(score)))),
};
