import type { Entry } from '../../store/entries/entry';
import type { SlotVisitor } from '../../store/entries/slots';
import type { ValueType } from '../../store/entries/value-type';
import { SlotWalk } from '../../store/rows/slot-walk';
import { STREAM_CODEC } from './codec';
import { STREAM_CODE } from './record';
import { prefetchStream, STREAM_BYTES, Stream } from './stream';

function visitSlots(entry: Entry, cursor: number, visit: SlotVisitor, share?: SlotVisitor): number {
  return new Stream(entry).visitSlots(new SlotWalk(visit, share), cursor);
}

export const STREAM: ValueType<Stream> = {
  code: STREAM_CODE,
  name: 'stream',
  emptyBytes: STREAM_BYTES,
  open: (entry) => new Stream(entry),
  codec: STREAM_CODEC,
  visitSlots,
  forking: { isPossible: (entry) => new Stream(entry).canFork, visitSlots },
  prefetch: prefetchStream,
  digest(stream, digest) {
    for (const cursor = stream.entries(); cursor.next(); ) {
      digest.mix(`${cursor.id.ms}.${cursor.id.sequence}`);
      for (let i = 0; i < cursor.fieldCount; i++) digest.mix(cursor.field()).mix(cursor.value());
    }
  },
};
