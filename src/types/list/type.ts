import type { ValueType } from '../../store/entries/value-type';
import { LIST_CODEC } from './codec';
import { COUNT_BYTES } from './inline-run';
import { List } from './list';
import { LINK_BYTES } from './run';

export const LIST: ValueType<List> = {
  code: 1,
  name: 'list',
  emptyBytes: COUNT_BYTES + LINK_BYTES,
  open: (entry) => new List(entry),
  codec: LIST_CODEC,
  digest: (list, digest) => list.forEach((element) => void digest.mix(element)),
};
