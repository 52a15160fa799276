import type { ValueType } from '../../store/entries/value-type';
import { forkingWhileFew } from '../../store/rows/forking';
import { CODEC } from './codec/codec';
import { MODULE_TYPE } from './record';
import { Document, visitSlots } from './stored/document';

const MAX_FORKED_SLOTS = 2 ** 15;

export const DOCUMENT: ValueType<Document> = {
  code: 16,
  name: MODULE_TYPE.name,
  emptyBytes: 0,
  open: (entry) => new Document(entry),
  codec: CODEC,
  visitSlots,
  forking: forkingWhileFew(visitSlots, MAX_FORKED_SLOTS),
  digest: (document, digest) => void digest.mix(document.root.wholeText()),
};
