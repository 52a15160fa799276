// A record has the options, the buckets, the list as it lies in Redis's memory, and then each of its items with a NUL.

import { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { NULL } from '../../../memory/memory';
import type { ValueType } from '../../../store/entries/value-type';
import { moduleForm, walkInSteps } from '../../../store/rdb/codec';
import { repeat, type Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import type { RdbWriter } from '../../../store/rdb/writer';
import { MODULE_NAME, RECORDS } from '../records';
import { sketchType } from '../shared/sketch-type';
import { ensureSound, ensureVersion, readNumber, readSheet, writeSheet } from '../shared/stored';
import { allocateItem } from './leaders';
import { bucketBytesFor, isSound, TOP_K_HEADER_BYTES, TopK } from './top-k';

/** A place of the list. */
enum Place {
  Fingerprint = 0,
  Length = 4,
  /** Before it is a pointer, which means nothing to a reader. */
  Count = 16,
  /** Redis carries this along unread, so the first place's holds the state of the dice. */
  Padding = 20,
  End = 24,
}

const NUL = Buffer.alloc(1);

function encodePlaces({ leaders, diceState }: TopK): Slice {
  const block = new Block(Buffer.alloc(leaders.size * Place.End));
  for (let place = 0, at = 0; place < leaders.size; place++, at += Place.End) {
    const { fingerprint, count, item } = leaders.leaderAt(place);
    block.setInt32(at + Place.Fingerprint, fingerprint, true);
    block.setUint32(at + Place.Length, item?.length ?? 0, true);
    block.setUint32(at + Place.Count, count, true);
  }
  block.setInt32(Place.Padding, diceState, true);
  return new Slice(block, 0, block.size);
}

function* write(writer: RdbWriter, topK: TopK): Steps {
  const out = new ModuleWriter(writer);
  for (const field of [topK.k, topK.width, topK.depth]) out.unsigned(field);
  out.double(topK.decay);
  yield* writeSheet(out, topK, 0);
  out.string(encodePlaces(topK));
  yield* walkInSteps(writer, topK.k, (from, to) => {
    const { leaders } = topK;
    for (let place = from; place < to; place++) {
      const item = leaders.itemAt(place);
      out.string(Slice.of(item ? Buffer.concat([item.view(), NUL]) : NUL));
    }
  });
}

function readLeader(input: ModuleReader, topK: TopK, { block, start }: Slice, place: number): void {
  const fingerprint = block.getInt32(start + place * Place.End + Place.Fingerprint, true);
  const count = block.getUint32(start + place * Place.End + Place.Count, true);
  const text = input.string();
  ensureSound(input, text.length > 0 && text.byteAt(text.length - 1) === 0);
  // A vacant place and an empty item have the same text.
  const isVacant = text.length === 1 && fingerprint === 0 && count === 0;
  const item = isVacant ? undefined : text.part(0, text.length - 1);
  topK.leaders.put(
    place,
    { fingerprint, count, item },
    item ? allocateItem(topK.entry.storage.memory, item) : NULL,
  );
}

function* read(input: ModuleReader, topK: TopK): Steps {
  ensureVersion(input, RECORDS.topK.version);
  const shape = {
    k: readNumber(input),
    width: readNumber(input),
    depth: readNumber(input),
    decay: input.double(),
  };
  ensureSound(input, isSound(shape));
  yield* readSheet(input, topK, bucketBytesFor(shape));
  const places = input.string();
  ensureSound(input, places.length === shape.k * Place.End);
  topK.setShape(shape);
  topK.diceState = places.block.getInt32(places.start + Place.Padding, true);
  let place = 0;
  yield* repeat(shape.k, () => readLeader(input, topK, places, place++));
}

function describe(topK: TopK): string {
  const { k, width, depth, decay, leaders } = topK;
  const items = Array.from({ length: k }, (_, place) => leaders.itemAt(place) ?? '');
  return [k, width, depth, decay, encodePlaces(topK), ...items].join();
}

export const TOP_K: ValueType<TopK> = sketchType({
  code: 20,
  name: RECORDS.topK.name,
  emptyBytes: TOP_K_HEADER_BYTES,
  open: (entry) => new TopK(entry),
  describe,
  codec: {
    forms: moduleForm(MODULE_NAME, RECORDS.topK, 'a top-k'),
    write,
    readers: {},
    moduleReaders: { [RECORDS.topK.name]: read },
  },
});
