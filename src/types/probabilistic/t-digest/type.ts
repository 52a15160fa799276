import type { ValueType } from '../../../store/entries/value-type';
import { moduleForm, walkInSteps } from '../../../store/rdb/codec';
import { repeat, type Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import type { RdbWriter } from '../../../store/rdb/writer';
import { MODULE_NAME, RECORDS } from '../records';
import { ensureSound, ensureVersion, readNumber } from '../shared/stored';
import { Field, isSoundCompression, T_DIGEST_BYTES, TDigest, WEIGHT_LIMIT } from './digest';

/** Beyond 2^53, weights are rounded as they are added up. */
const WEIGHT_TOLERANCE = 1e-12;

/** Only merged centroids can be stored. They are written from a copy, since a read may come between the steps. */
function* write(writer: RdbWriter, digest: TDigest): Steps {
  const { means, weights } = digest.distribution();
  const out = new ModuleWriter(writer);
  for (const field of [Field.Compression, Field.Min, Field.Max]) out.double(digest.get(field));
  out.signed(digest.capacity);
  for (const field of [Field.MergedCount, Field.UnmergedCount, Field.Compressions])
    out.signed(digest.get(field));
  for (const field of [Field.MergedWeight, Field.UnmergedWeight]) out.double(digest.get(field));
  const numbers = means.concat(weights);
  yield* walkInSteps(writer, numbers.length, (from, to) => {
    for (let i = from; i < to; i++) out.double(numbers[i]);
  });
}

/** Returns their weight. */
function* readCentroids(input: ModuleReader, digest: TDigest, count: number): Generator<void, number> {
  digest.makeRoom(count);
  let index = 0;
  yield* repeat(count, () => digest.centroids.set(index++, input.double(), 0));
  let total = 0;
  index = 0;
  yield* repeat(count, () => {
    const [mean, weight] = [digest.centroids.mean(index), input.double()];
    ensureSound(input, Number.isFinite(mean) && Number.isInteger(weight) && weight >= 1);
    digest.centroids.set(index++, mean, weight);
    total += weight;
  });
  return total;
}

function* read(input: ModuleReader, digest: TDigest): Steps {
  ensureVersion(input, RECORDS.tDigest.version);
  const [compression, min, max] = [input.double(), input.double(), input.double()];
  const [capacity, count, unmergedCount] = [readNumber(input), input.count(), readNumber(input)];
  const [compressions, weight, unmergedWeight] = [readNumber(input), input.double(), input.double()];
  ensureSound(input, isSoundCompression(compression) && Number.isFinite(min) && Number.isFinite(max));
  digest.reset(compression);
  digest.set(Field.Compressions, compressions);
  ensureSound(input, capacity === digest.capacity && count <= capacity && unmergedWeight === unmergedCount);
  if (count === 0) {
    // Before 8.12, Redis leaves a lone number unmerged, and so stores it only as the extremes.
    ensureSound(input, weight === 0 && (unmergedCount === 0 || (unmergedCount === 1 && min === max)));
    if (unmergedCount === 1) digest.add(min, 1);
    return;
  }
  ensureSound(input, unmergedCount === 0 && min <= max && Number.isInteger(weight) && weight < WEIGHT_LIMIT);
  const total = yield* readCentroids(input, digest, count);
  ensureSound(input, Math.abs(total - weight) <= weight * WEIGHT_TOLERANCE);
  digest.set(Field.Min, min);
  digest.set(Field.Max, max);
  digest.set(Field.MergedCount, count);
  digest.set(Field.MergedWeight, weight);
}

export const T_DIGEST: ValueType<TDigest> = {
  code: 21,
  name: RECORDS.tDigest.name,
  emptyBytes: T_DIGEST_BYTES,
  refusesCopy: true,
  open: (entry) => new TDigest(entry),
  visitSlots(entry, _cursor, visit) {
    new TDigest(entry).visitSlot(visit);
    return 0;
  },
  // Only what does not depend on when it was read.
  digest: (value, digest) =>
    void digest.mix(
      [value.get(Field.Compression), value.get(Field.Min), value.get(Field.Max), value.weight].join(),
    ),
  codec: {
    forms: moduleForm(MODULE_NAME, RECORDS.tDigest, 'a t-digest'),
    write,
    readers: {},
    moduleReaders: { [RECORDS.tDigest.name]: read },
  },
};
