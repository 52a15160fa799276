import type { ValueType } from '../../../store/entries/value-type';
import { SUGGESTIONS_TYPE } from '../record-types';
import { SUGGESTIONS_CODEC } from './codec';
import { SUGGESTIONS_BYTES, Suggestions } from './suggestions';

export const SUGGESTIONS: ValueType<Suggestions> = {
  code: 24,
  name: SUGGESTIONS_TYPE.name,
  emptyBytes: SUGGESTIONS_BYTES,
  open: (entry) => new Suggestions(entry),
  codec: SUGGESTIONS_CODEC,
  visitSlots: (entry, cursor, visit) => new Suggestions(entry).visitSlots(cursor, visit),
  digest(suggestions, digest) {
    for (const { text, score, payload } of suggestions) digest.mix(text).mix(String(score)).mix(payload);
  },
};
