// A stream is its nodes, its counters, its groups, and its ledger.

import { type Codec, commonForm, type Forms } from '../../store/rdb/codec';
import { ensure, type Steps } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import { Format as Version } from '../../store/rdb/versions';
import type { RdbWriter } from '../../store/rdb/writer';
import { readGroups, writeGroups } from './codec-groups';
import { readNodes, writeNodes } from './codec-nodes';
import { type Format, readId, readSigned, writeId } from './codec-numbers';
import { readLedger, writeLedger } from './idempotence/codec';
import { ObjectType } from './record';
import type { Stream } from './stream';

const PLAIN = commonForm(ObjectType.Stream3);
const WITH_LEDGER: Forms = [
  { type: ObjectType.Stream4, format: Version.Redis8_6, holds: 'a stream with idempotent IDs or settings' },
];
const WITH_RELEASED: Forms = [
  { type: ObjectType.Stream5, format: Version.Redis8_8, holds: 'a stream with entries that XNACK released' },
];
const STEP_BYTES = 16 * 1024;

/** Runs small steps together, until `position` has moved on by a step's worth. */
function* inLargerSteps(steps: Steps, position: () => number): Steps {
  let stopAt = position() + STEP_BYTES;
  while (!steps.next().done) {
    if (position() < stopAt) continue;
    yield;
    stopAt = position() + STEP_BYTES;
  }
}

function* writeStream(out: RdbWriter, stream: Stream, format: Format): Steps {
  yield* writeNodes(out, stream);
  out.length(stream.size);
  for (const id of [stream.lastId, stream.firstId, stream.maxDeletedId]) writeId(out, id);
  out.length(stream.entriesAdded);
  yield* inLargerSteps(writeGroups(out, stream, format), () => out.size);
  if (format >= 4) yield* inLargerSteps(writeLedger(out, stream), () => out.size);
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
  yield* inLargerSteps(readGroups(input, stream, format), () => input.offset);
  stream.adoptSettings();
  if (format >= 4) yield* readLedger(input, stream);
}

export const STREAM_CODEC: Codec<Stream> = {
  forms(stream) {
    if (stream.roster.serials.some((serial) => stream.groupAt(serial).releasedCount > 0))
      return WITH_RELEASED;
    return stream.ledger ? WITH_LEDGER : PLAIN;
  },

  write: (out, stream, form) =>
    writeStream(out, stream, form === PLAIN[0] ? 3 : form === WITH_LEDGER[0] ? 4 : 5),

  readers: {
    [ObjectType.Stream1]: (input, stream) => readStream(input, stream, 1),
    [ObjectType.Stream2]: (input, stream) => readStream(input, stream, 2),
    [ObjectType.Stream3]: (input, stream) => readStream(input, stream, 3),
    [ObjectType.Stream4]: (input, stream) => readStream(input, stream, 4),
    [ObjectType.Stream5]: (input, stream) => readStream(input, stream, 5),
  },
};
