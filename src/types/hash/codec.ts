import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { readDeadline, storedOffset } from '../../store/members/stored-deadlines';
import { type Codec, commonForm, type Form, type Forms, unpack, writeInSteps } from '../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import { Listpack, type Packing, Ziplist, Zipmap } from '../../store/rdb/packings';
import type { RdbReader } from '../../store/rdb/reader';
import { Format } from '../../store/rdb/versions';
import type { RdbWriter } from '../../store/rdb/writer';
import type { Hash } from './hash';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  Hash = 4,
  ZipmapHash = 9,
  ZiplistHash = 13,
  ListpackHash = 16,
  /** These two are of Redis 7.4's release candidates. */
  EarlyTimedHash = 22,
  EarlyListpackTimedHash = 23,
  TimedHash = 24,
  ListpackTimedHash = 25,
  /** Redis 8.10 shares the names of fields between hashes. A payload brings them along, and a snapshot refers to them. */
  ListpackWithNames = 29,
  ListpackByTemplate = 30,
  ArrayWithNames = 31,
  ArrayByTemplate = 32,
}

/** How the names are stored that a payload brings. */
enum Names {
  Listpack = 0,
  Strings = 1,
}

const VALKEY_TIMED_HASH = 22;

const holds = 'a hash with field deadlines';
const VALKEY_FORM: Form = { type: VALKEY_TIMED_HASH, format: Format.Valkey9_0, holds };
const PLAIN = commonForm(ObjectType.Hash);
const TIMED: Forms = [{ type: ObjectType.TimedHash, format: Format.Redis7_4, holds }, VALKEY_FORM];

const NONE_IN_VALKEY = -1;

function add(hash: Hash, name: Slice, value: Slice, deadline: number = NO_DEADLINE): void {
  ensure(hash.set(name, value, deadline), 'a hash has the same field twice');
}

function readPairs(packing: Packing, hash: Hash): Steps {
  return unpack(packing, (from) => add(hash, from.string(), from.string()));
}

function readTriples(input: RdbReader, hash: Hash): Steps {
  return unpack(new Listpack(input), (from) => {
    add(hash, from.string(), from.string(), readDeadline(from.integer()));
  });
}

function readTimed(input: RdbReader, hash: Hash, earliest?: Int64): Steps {
  return repeat(input.count(), () => {
    const deadline = readDeadline(input.length(), earliest);
    add(hash, input.string(), input.string(), deadline);
  });
}

function readValkeyTimed(input: RdbReader, hash: Hash): Steps {
  return repeat(input.count(), () => {
    add(hash, input.string(), input.string(), readDeadline(input.int64(), undefined, NONE_IN_VALKEY));
  });
}

function readNames(input: RdbReader): readonly Slice[] {
  const layout = input.length();
  ensure(layout in Names, "a hash's template has an unknown layout");
  if (layout === Names.Strings) return input.strings();
  const names: Slice[] = [];
  for (const packing = new Listpack(input); !packing.isDone; ) names.push(packing.string());
  return names;
}

function templateOf(input: RdbReader, id: Int64): readonly Slice[] {
  const names = input.templates.get(Number(id));
  ensure(names, 'a hash refers to a template that is missing');
  return names;
}

function readValues(names: readonly Slice[], from: RdbReader | Packing, hash: Hash): Steps {
  let i = 0;
  return repeat(names.length, () => add(hash, names[i++], from.string()));
}

/** The listpack starts with a template's id, which means nothing if the names have come with it. */
function* readPackedValues(input: RdbReader, hash: Hash, names?: readonly Slice[]): Steps {
  const values = new Listpack(input);
  const id = values.integer();
  yield* readValues(names ?? templateOf(input, id), values, hash);
  ensure(values.isDone, 'a hash has more values than its template has fields');
}

function writeValkeyTimed(out: RdbWriter, hash: Hash): Steps {
  out.length(hash.size);
  return writeInSteps(out, (cursor, count) =>
    hash.walk(cursor, count, (name, value, deadline) => {
      out.string(name);
      out.string(value);
      out.int64(deadline === NO_DEADLINE ? NONE_IN_VALKEY : deadline);
    }),
  );
}

export const HASH_CODEC: Codec<Hash> = {
  forms: (hash) => (hash.earliestDeadline === NO_DEADLINE ? PLAIN : TIMED),

  /** Due fields are written too: they expire, with their events, wherever they are loaded. */
  write(out, hash, form) {
    if (form === VALKEY_FORM) return writeValkeyTimed(out, hash);
    const earliest = hash.earliestDeadline;
    const isTimed = earliest !== NO_DEADLINE;
    if (isTimed) out.int64(earliest);
    out.length(hash.size);
    return writeInSteps(out, (cursor, count) =>
      hash.walk(cursor, count, (name, value, deadline) => {
        if (isTimed) out.length(storedOffset(deadline, earliest));
        out.string(name);
        out.string(value);
      }),
    );
  },

  recipe: {
    command: 'HSET',
    scheduling: { command: 'HPEXPIREAT', noun: 'FIELDS' },
    walk: (hash, cursor, count, visit) =>
      hash.walk(cursor, count, (name, value, deadline) => visit([name, value], name, deadline)),
  },

  readers: {
    [ObjectType.Hash]: (input, hash) =>
      repeat(input.count(), () => add(hash, input.string(), input.string())),
    [ObjectType.ZipmapHash]: (input, hash) => readPairs(new Zipmap(input), hash),
    [ObjectType.ZiplistHash]: (input, hash) => readPairs(new Ziplist(input), hash),
    [ObjectType.ListpackHash]: (input, hash) => readPairs(new Listpack(input), hash),
    [ObjectType.EarlyTimedHash]: (input, hash) => readTimed(input, hash),
    [ObjectType.EarlyListpackTimedHash]: readTriples,
    [ObjectType.TimedHash]: (input, hash) => readTimed(input, hash, input.int64()),
    [ObjectType.ListpackTimedHash](input, hash) {
      input.int64(); // The earliest deadline, which the fields repeat.
      return readTriples(input, hash);
    },
    [ObjectType.ListpackWithNames]: (input, hash) => readPackedValues(input, hash, readNames(input)),
    [ObjectType.ListpackByTemplate]: (input, hash) => readPackedValues(input, hash),
    [ObjectType.ArrayWithNames]: (input, hash) => readValues(readNames(input), input, hash),
    [ObjectType.ArrayByTemplate]: (input, hash) => readValues(templateOf(input, input.length()), input, hash),
  },

  valkeyReaders: { [VALKEY_TIMED_HASH]: readValkeyTimed },
};
