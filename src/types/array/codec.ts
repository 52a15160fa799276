// The number of elements; 1 and the index of the last insertion, or 0; then each element's index, tag and content.

import type { Slice } from '../../base/bytes/slice';
import { isBetween, parseInt64 } from '../../base/numbers/int64';
import { type Codec, writeInSteps } from '../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import { Format } from '../../store/rdb/versions';
import type { RdbWriter } from '../../store/rdb/writer';
import { SparseArray } from './array';
import { elementOf, floatOf } from './floats';
import { INDEX_LIMIT, type Index, isBeyondLast, plus } from './indexes';
import { OBJECT_TYPE } from './record';

/** How Redis holds an element. */
enum Tag {
  String,
  Integer,
  Float,
  ShortString,
}

const MAX_SHORT_STRING_BYTES = 7;
const MIN_TAGGED_INTEGER = -(2n ** 61n);
const MAX_TAGGED_INTEGER = 2n ** 61n - 1n;

function writeElement(out: RdbWriter, element: Slice): void {
  const integer = parseInt64(element);
  if (integer !== undefined && isBetween(integer, MIN_TAGGED_INTEGER, MAX_TAGGED_INTEGER)) {
    out.length(Tag.Integer);
    return out.int64(integer);
  }
  const float = floatOf(element);
  if (float !== undefined) {
    out.length(Tag.Float);
    return out.double(float);
  }
  out.length(element.length <= MAX_SHORT_STRING_BYTES ? Tag.ShortString : Tag.String);
  out.string(element);
}

function readElement(input: RdbReader): Slice {
  const tag = input.length();
  ensure(tag in Tag, "an array's element is of an unknown kind");
  if (tag === Tag.Integer) return input.digits(input.int64());
  return tag === Tag.Float ? elementOf(input.double()) : input.string();
}

function* readArray(input: RdbReader, array: SparseArray): Steps {
  const count = input.count();
  const hasInserted = input.length();
  ensure(hasInserted <= 1, "an array's insertion cursor is of an unknown kind");
  const lastInserted = hasInserted ? input.unsigned() : INDEX_LIMIT;
  array.nextIndex = isBeyondLast(lastInserted) ? 0 : plus(lastInserted, 1);
  yield* repeat(count, () => {
    const index = input.unsigned();
    ensure(!isBeyondLast(index), "an array's index is out of range");
    ensure(array.set(index, readElement(input)), 'an array has two elements at one index');
  });
}

export const ARRAY_CODEC: Codec<SparseArray> = {
  forms: [{ type: OBJECT_TYPE, format: Format.Redis8_8, holds: 'an array' }],

  write(out, { entry, count, nextIndex }) {
    out.length(count);
    out.length(nextIndex === 0 ? 0 : 1);
    if (nextIndex !== 0) out.length(plus(nextIndex, -1));
    let from: Index = 0;
    return writeInSteps(out, (written, wanted) => {
      const end = Math.min(count, written + wanted);
      // A view is good for one step only.
      const cursor = new SparseArray(entry).elements(from);
      for (let i = written; i < end && cursor.next(); i++) {
        out.length(cursor.index);
        writeElement(out, cursor.element);
      }
      from = plus(cursor.index, 1);
      return end < count ? end : 0;
    });
  },

  readers: { [OBJECT_TYPE]: readArray },
};
