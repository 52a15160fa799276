import type { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { readDeadline, storedOffset } from '../../store/members/stored-deadlines';
import { type Codec, commonForm, type Forms, unpack, writeInSteps } from '../../store/rdb/codec';
import { ensure, repeat } from '../../store/rdb/format';
import { Intset, Listpack } from '../../store/rdb/packings';
import { Format } from '../../store/rdb/versions';
import type { SetValue } from './set';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  Set = 2,
  IntegerSet = 11,
  ListpackSet = 20,
  ListpackTimedSet = 34,
  TimedSet = 35,
}

const PLAIN = commonForm(ObjectType.Set);
const TIMED: Forms = [
  { type: ObjectType.TimedSet, format: Format.Redis8_12, holds: 'a set with member deadlines' },
];

function add(set: SetValue, member: Slice, deadline: number = NO_DEADLINE): void {
  ensure(set.put(member, deadline) === undefined, 'a set has the same member twice');
}

export const SET_CODEC: Codec<SetValue> = {
  forms: (set) => (set.hasDeadlines ? TIMED : PLAIN),

  /** Due members are written too: they expire, with their events, wherever they are loaded. */
  write(out, set) {
    const { earliestDeadline, hasDeadlines } = set;
    if (hasDeadlines) out.int64(earliestDeadline);
    out.length(set.size);
    return writeInSteps(out, (cursor, count) =>
      set.walkStored(cursor, count, (member, deadline) => {
        if (hasDeadlines) out.length(storedOffset(deadline, earliestDeadline));
        out.string(member);
      }),
    );
  },

  recipe: {
    command: 'SADD',
    scheduling: { command: 'SPEXPIREAT', noun: 'MEMBERS' },
    walk: (set, cursor, count, visit) =>
      set.walkStored(cursor, count, (member, deadline) => visit([member], member, deadline)),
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
    [ObjectType.ListpackTimedSet](input, set) {
      input.int64(); // The earliest deadline, which the members repeat.
      set.keepOrder();
      return unpack(new Listpack(input), (from) => add(set, from.string(), readDeadline(from.integer())));
    },
    [ObjectType.TimedSet](input, set) {
      const earliest = input.int64();
      set.keepOrder();
      return repeat(input.count(), () => {
        const deadline = readDeadline(input.length(), earliest);
        add(set, input.string(), deadline);
      });
    },
  },
};
