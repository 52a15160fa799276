import type { Slice } from '../../base/bytes/slice';
import { parseDouble } from '../../base/numbers/double';
import { type Codec, commonForm, unpack, walkInSteps } from '../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import { Listpack, type Packing, Ziplist } from '../../store/rdb/packings';
import type { RdbReader } from '../../store/rdb/reader';
import { SortedSet } from './sorted-set';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  TextSortedSet = 3,
  SortedSet = 5,
  ZiplistSortedSet = 12,
  ListpackSortedSet = 17,
}

/** Before version 8 a score was text behind a length byte, and these lengths stood for values. */
const SPECIAL_SCORES: Readonly<Record<number, number>> = { 253: NaN, 254: Infinity, 255: -Infinity };

function add(set: SortedSet, name: Slice, score: number): void {
  ensure(!Number.isNaN(score), "a sorted set's score is not a number");
  ensure(!set.find(name), 'a sorted set has the same member twice');
  set.add(name, score);
}

function readTextScore(input: RdbReader): number {
  const length = input.byte();
  return SPECIAL_SCORES[length] ?? parseDouble(input.raw(length));
}

function readPlain(input: RdbReader, set: SortedSet, readScore: () => number): Steps {
  const count = input.count();
  set.expect(count);
  return repeat(count, () => add(set, input.string(), readScore()));
}

function readPacked(packing: Packing, set: SortedSet): Steps {
  return unpack(packing, (from) => add(set, from.string(), parseDouble(from.string())));
}

export const SORTED_SET_CODEC: Codec<SortedSet> = {
  forms: commonForm(ObjectType.SortedSet),

  write(out, set) {
    out.length(set.size);
    // Compaction may move the set's slots between steps, so each takes a new view.
    return walkInSteps(out, set.size, (from, to) =>
      new SortedSet(set.entry).walk(from, to, false, (name, score) => {
        out.string(name);
        out.double(score);
      }),
    );
  },

  readers: {
    [ObjectType.TextSortedSet]: (input, set) => readPlain(input, set, () => readTextScore(input)),
    [ObjectType.SortedSet]: (input, set) => readPlain(input, set, () => input.double()),
    [ObjectType.ZiplistSortedSet]: (input, set) => readPacked(new Ziplist(input), set),
    [ObjectType.ListpackSortedSet]: (input, set) => readPacked(new Listpack(input), set),
  },
};
