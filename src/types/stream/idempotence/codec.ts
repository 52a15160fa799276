// A ledger is its two limits, its producers with their idempotent IDs, oldest first, and its two counters.

import type { Int64 } from '../../../base/numbers/int64';
import { ensure, repeat, type Steps } from '../../../store/rdb/format';
import type { RdbReader } from '../../../store/rdb/reader';
import type { RdbWriter } from '../../../store/rdb/writer';
import { readId, readSigned, writeId } from '../codec-numbers';
import { NOBODY } from '../roster';
import { MAX_IDMP_SECONDS, MAX_IDMP_SIZE } from '../settings';
import type { Stream } from '../stream';
import { DEFAULT_TERMS, type Ledger } from './ledger';

const DAMAGED = "a stream's idempotent IDs are damaged";

export function* writeLedger(out: RdbWriter, stream: Stream): Steps {
  const { seconds, maxSize, added, duplicates } = stream.ledger ?? DEFAULT_TERMS;
  const serials = stream.ledger?.roster.serialsToSave ?? [];
  for (const number of [seconds, maxSize, serials.length]) out.length(number);
  for (const serial of serials) {
    // Compaction may move the ledger between steps.
    const producer = (stream.ledger as Ledger).producerAt(serial);
    out.string(producer.name);
    out.length(producer.count);
    producer.forEach((iid, id) => {
      out.string(iid);
      writeId(out, id);
    });
    yield;
  }
  out.length(added);
  out.length(duplicates);
}

function readLimit(input: RdbReader, max: number): number {
  const limit: Int64 = input.unsigned();
  ensure(limit >= 1 && limit <= max, DAMAGED);
  return Number(limit);
}

export function* readLedger(input: RdbReader, stream: Stream): Steps {
  stream.limitIdempotence(readLimit(input, MAX_IDMP_SECONDS), readLimit(input, MAX_IDMP_SIZE));
  for (let left = input.count(); left > 0; left--) yield* readProducer(input, stream.openLedger());
  // No sweep comes to a stream that is never written again.
  while (stream.ledger?.sweep()) yield;
  const [added, duplicates] = [readSigned(input), readSigned(input)];
  if (stream.ledger || added !== 0 || duplicates !== 0) stream.openLedger().setCounts(added, duplicates);
}

/** Nothing moves a value that is being read. It yields at least once. */
function* readProducer(input: RdbReader, ledger: Ledger): Steps {
  const name = input.string();
  ensure(ledger.roster.find(name) === NOBODY, DAMAGED);
  const producer = ledger.openProducer(name);
  yield* repeat(input.count(), () => {
    const iid = input.string();
    const id = readId(input);
    if (producer.find(iid)) return;
    producer.makeRoomFor(iid);
    ledger.record(producer, iid, id);
  });
  yield;
}
