import type { ValueType } from '../../store/entries/value-type';
import { STREAM_CODEC } from './codec';
import { Stream } from './stream';
import type { StreamState } from './stream-state';

export const STREAM: ValueType<Stream> = {
  code: 6,
  name: 'stream',
  emptyBytes: 4,
  open: (entry) => new Stream(entry),
  codec: STREAM_CODEC,
  forking: {
    isPossible: (entry) => (entry.large as StreamState).canFork,
    fork: (source, target) => target.becomeLarge((source.large as StreamState).fork()),
  },
  digest(stream, digest) {
    for (const cursor = stream.entries(); cursor.next(); ) {
      digest.mix(`${cursor.id.ms}.${cursor.id.sequence}`);
      for (let i = 0; i < cursor.fieldCount; i++) digest.mix(cursor.field()).mix(cursor.value());
    }
  },
};
