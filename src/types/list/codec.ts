import type { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { type Codec, commonForm, unpack, walkInSteps } from '../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import { Listpack, type Packing, Ziplist } from '../../store/rdb/packings';
import type { RdbReader } from '../../store/rdb/reader';
import { List } from './list';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  List = 1,
  ZiplistList = 10,
  ZiplistQuicklist = 14,
  Quicklist = 18,
}

/** What a quicklist's node holds. */
enum Container {
  OneElement = 1,
  Listpack = 2,
}

function readPacked(packing: Packing, list: List): Steps {
  return unpack(packing, (from) => list.append(from.string()));
}

function* readQuicklist(input: RdbReader, list: List): Steps {
  for (let left = input.count(); left > 0; left--) {
    const container = input.length();
    ensure(container in Container, "a list's node is of an unknown kind");
    if (container === Container.OneElement) list.append(input.string());
    else yield* readPacked(new Listpack(input), list);
    if (left > 1) yield;
  }
}

export const LIST_CODEC: Codec<List> = {
  forms: commonForm(ObjectType.List),

  write(out, list) {
    const write = (element: Slice): void => out.string(element);
    out.length(list.size);
    // A view is good for one step only.
    return walkInSteps(out, list.size, (from, to) => new List(list.entry).forEach(write, from, to - from));
  },

  recipe: {
    command: 'RPUSH',
    walk(list, from, count, visit) {
      const to = Math.min(list.size, from + count);
      list.forEach((element) => void visit([element], element, NO_DEADLINE), from, to - from);
      return to % list.size;
    },
  },

  readers: {
    [ObjectType.List]: (input, list) => repeat(input.count(), () => list.append(input.string())),
    [ObjectType.ZiplistList]: (input, list) => readPacked(new Ziplist(input), list),
    *[ObjectType.ZiplistQuicklist](input, list) {
      for (let left = input.count(); left > 0; left--) yield yield* readPacked(new Ziplist(input), list);
    },
    [ObjectType.Quicklist]: readQuicklist,
  },
};
