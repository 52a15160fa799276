import type { Slice } from '../../base/bytes/slice';
import { type Codec, commonForm, unpack, writeInSteps } from '../../store/rdb/codec';
import { ensure, repeat } from '../../store/rdb/format';
import { Intset, Listpack } from '../../store/rdb/packings';
import type { SetValue } from './set';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  Set = 2,
  IntegerSet = 11,
  ListpackSet = 20,
}

function add(set: SetValue, member: Slice): void {
  ensure(set.add(member), 'a set has the same member twice');
}

export const SET_CODEC: Codec<SetValue> = {
  forms: commonForm(ObjectType.Set),

  write(out, set) {
    out.length(set.size);
    return writeInSteps(out, (cursor, count) => set.walk(cursor, count, (member) => out.string(member)));
  },

  readers: {
    [ObjectType.Set](input, set) {
      const count = input.count();
      return repeat(count, () => {
        const member = input.string();
        if (set.size === 0) set.expect(count, member);
        add(set, member);
      });
    },
    [ObjectType.IntegerSet]: (input, set) => unpack(new Intset(input), (from) => add(set, from.string())),
    [ObjectType.ListpackSet](input, set) {
      set.keepOrder();
      return unpack(new Listpack(input), (from) => add(set, from.string()));
    },
  },
};
