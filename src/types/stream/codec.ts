// A stream is its nodes, its counters, and its groups.

import { type Codec, commonForm } from '../../store/rdb/codec';
import { ensure, type Steps } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import { readGroups, writeGroups } from './codec-groups';
import { readNodes, writeNodes } from './codec-nodes';
import { type Format, readId, readSigned, writeId } from './codec-numbers';
import type { Stream } from './stream';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  Stream1 = 15,
  Stream2 = 19,
  Stream3 = 21,
}

function* readStream(input: RdbReader, stream: Stream, format: Format): Steps {
  yield* readNodes(input, stream);
  ensure(input.length() === stream.size, "a stream's length is not that of its entries");
  const lastId = readId(input);
  ensure(lastId.compare(stream.lastId) >= 0, "a stream's last ID is below its entries");
  stream.lastId = lastId;
  if (format >= 2) {
    readId(input); // That of the first entry.
    stream.maxDeletedId = readId(input);
    stream.entriesAdded = readSigned(input);
  }
  yield* readGroups(input, stream, format);
}

export const STREAM_CODEC: Codec<Stream> = {
  forms: commonForm(ObjectType.Stream3),

  *write(out, stream) {
    yield* writeNodes(out, stream);
    out.length(stream.size);
    for (const id of [stream.lastId, stream.firstId, stream.maxDeletedId]) writeId(out, id);
    out.length(stream.entriesAdded);
    yield* writeGroups(out, stream);
  },

  readers: {
    [ObjectType.Stream1]: (input, stream) => readStream(input, stream, 1),
    [ObjectType.Stream2]: (input, stream) => readStream(input, stream, 2),
    [ObjectType.Stream3]: (input, stream) => readStream(input, stream, 3),
  },
};
