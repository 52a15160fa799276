import { visitHandleAt } from '../../store/entries/slots';
import type { ValueType } from '../../store/entries/value-type';
import { STRING_CODEC } from './codec';
import { StringValue } from './string';

export const STRING: ValueType<StringValue> = {
  code: 0,
  name: 'string',
  emptyBytes: 0,
  open: (entry) => new StringValue(entry),
  codec: STRING_CODEC,
  visitSlots({ block, valueStart }, _cursor, visit) {
    visitHandleAt(block, valueStart, visit);
    return 0;
  },
  digest: (string, digest) => digest.mix(string.bytes),
};
