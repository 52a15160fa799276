import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { ValueType } from '../../store/entries/value-type';
import { visitChunkSlots } from './chunk-directory';
import { prefetchEnds } from './chunk-ends';
import { LIST_CODEC } from './codec';
import { INLINE_HEADER_BYTES } from './inline-run';
import { List } from './list';
import { LINK_BYTES } from './run';

export const LIST: ValueType<List> = {
  code: 1,
  name: 'list',
  emptyBytes: INLINE_HEADER_BYTES + LINK_BYTES,
  open: (entry) => new List(entry),
  codec: LIST_CODEC,
  visitSlots: visitChunkSlots,
  prefetch: prefetchEnds,
  recipe: {
    command: 'RPUSH',
    walk(list, from, count, visit) {
      const to = Math.min(list.size, from + count);
      list.forEach((element) => void visit([element], element, NO_DEADLINE), from, to - from);
      return to % list.size;
    },
  },
  digest: (list, digest) => list.forEach((element) => void digest.mix(element)),
};
