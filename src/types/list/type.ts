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
  digest: (list, digest) => list.forEach((element) => void digest.mix(element)),
};
