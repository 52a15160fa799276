import type { Slice } from '../../base/bytes/slice';
import { formatDouble, parseDouble } from '../../base/numbers/double';
import { MAX_MEMBER_DEADLINE } from '../../engine/shared/members/syntax';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Entry } from '../../store/entries/entry';
import { type Codec, commonForm, type Forms, unpack, walkInSteps } from '../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import { type ModuleReader, type ModuleType, ModuleWriter } from '../../store/rdb/module-records';
import { Listpack, type Packing, Ziplist } from '../../store/rdb/packings';
import type { RdbReader } from '../../store/rdb/reader';
import { Format } from '../../store/rdb/versions';
import type { RdbWriter } from '../../store/rdb/writer';
import { DEADLINES } from './flags';
import { SortedSet } from './sorted-set';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  TextSortedSet = 3,
  SortedSet = 5,
  ZiplistSortedSet = 12,
  ListpackSortedSet = 17,
}

/** A count, then each member's name, score and deadline. No other server has a form with deadlines. */
const TIMED_RECORD: ModuleType = { name: 'mayflyZst', version: 1 };
/** A deadline is stored as one more than it is, which leaves this for a member without one. */
const NONE = 0;

const PLAIN = commonForm(ObjectType.SortedSet);
const TIMED: Forms = [
  { type: TIMED_RECORD, format: Format.Mayfly, holds: 'a sorted set with member deadlines' },
];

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

function readTimed(input: ModuleReader, set: SortedSet): Steps {
  ensure(
    input.type.version === TIMED_RECORD.version,
    'a sorted set is stored in the form of a later version',
  );
  const count = input.count();
  set.expect(count);
  return repeat(count, () => {
    const name = input.string();
    add(set, name, input.double());
    const stored = Number(input.unsigned());
    ensure(stored - 1 <= MAX_MEMBER_DEADLINE, "a sorted-set member's deadline is out of range");
    if (stored !== NONE) set.setDeadline(name, stored - 1);
  });
}

/** Due members are written too: they expire, with their events, wherever they are loaded. */
function writeMembers(out: RdbWriter, entry: Entry, write: (set: SortedSet) => void): Steps {
  // Compaction may move the set's slots between steps, so each takes a new view.
  return walkInSteps(out, new SortedSet(entry).size, (from, to) => {
    const set = new SortedSet(entry);
    set.walk(from, to, false, () => write(set));
  });
}

function writePlain(out: RdbWriter, { entry, storedSize }: SortedSet): Steps {
  out.length(storedSize);
  return writeMembers(out, entry, ({ name, score }) => {
    out.string(name);
    out.double(score);
  });
}

function writeTimed(out: RdbWriter, { entry, storedSize }: SortedSet): Steps {
  const record = new ModuleWriter(out);
  record.unsigned(storedSize);
  return writeMembers(out, entry, ({ name, score, deadlines }) => {
    const deadline = deadlines?.of(name) ?? NO_DEADLINE;
    record.string(name);
    record.double(score);
    record.unsigned(deadline === NO_DEADLINE ? NONE : deadline + 1);
  });
}

export const SORTED_SET_CODEC: Codec<SortedSet> = {
  forms: ({ entry }) => (entry.flags & DEADLINES ? TIMED : PLAIN),

  write: (out, set, form) => (form.type === TIMED_RECORD ? writeTimed(out, set) : writePlain(out, set)),

  recipe: {
    command: 'ZADD',
    scheduling: { command: 'ZPEXPIREAT', noun: 'MEMBERS' },
    walk({ entry, deadlines }, from, count, visit) {
      const set = new SortedSet(entry);
      const to = Math.min(set.size, from + count);
      set.walk(from, to, false, (name, score) =>
        visit([formatDouble(score), name], name, deadlines?.of(name) ?? NO_DEADLINE),
      );
      return to % set.size;
    },
  },

  readers: {
    [ObjectType.TextSortedSet]: (input, set) => readPlain(input, set, () => readTextScore(input)),
    [ObjectType.SortedSet]: (input, set) => readPlain(input, set, () => input.double()),
    [ObjectType.ZiplistSortedSet]: (input, set) => readPacked(new Ziplist(input), set),
    [ObjectType.ListpackSortedSet]: (input, set) => readPacked(new Listpack(input), set),
  },

  moduleReaders: { [TIMED_RECORD.name]: readTimed },
};
