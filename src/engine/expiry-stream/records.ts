// What the expiry stream says about a key or field. Each record is an entry's fields and values in turn, copied,
// since the data that it describes is freed next.

import { Slice } from '../../base/slice';
import { dumpValue } from '../../rdb/payload';
import { Args } from '../../resp/args';
import type { Entry } from '../../values/entry';
import type { Hash } from '../../values/hash/hash';
import { type TimedMember, TYPE_NAMES, TypeCode } from '../../values/value-type';

export type ExpiryRecord = readonly Slice[];

const KEY = Slice.of('key');
const TYPE = Slice.of('type');
const DEADLINE = Slice.of('deadline');
const FIELD = Slice.of('field');
const VALUE = Slice.of('value');
const DUMP = Slice.of('dump');
const OMITTED = Slice.of('omitted');
const FIELDS = Slice.of('fields');
const TYPES = TYPE_NAMES.map((name) => Slice.of(name));
/** Goes before each name in a whole hash. None of the names above starts with it. */
const FIELD_PREFIX = 'field:';
/** A value whose memory is this many times the limit is left out without being serialised first. */
const MAX_MEMORY_RATIO = 32;
const MIN_SERIALISED_MEMORY = 4096;

function record(entry: Entry, deadline: number, rest: readonly Slice[]): ExpiryRecord {
  const head = [KEY, entry.key, TYPE, TYPES[entry.type], DEADLINE, entry.storage.digits(deadline)];
  return new Args(head.concat(rest)).copy().items;
}

function ifItFits(name: Slice, content: Slice, maxBytes: number): Slice[] {
  return content.length <= maxBytes ? [name, content] : [OMITTED, name];
}

export function fieldRecord(entry: Entry, field: TimedMember, maxBytes: number): ExpiryRecord {
  return record(entry, field.deadline, [FIELD, field.name, ...ifItFits(VALUE, field.value, maxBytes)]);
}

export function hashRecord(hash: Hash, deadline: number, maxBytes: number): ExpiryRecord {
  const pairs: Slice[] = [];
  let bytes = 0;
  let cursor = 0;
  do {
    cursor = hash.scanStored(cursor, 1, (name, value) => {
      bytes += name.length + value.length;
      if (bytes <= maxBytes) pairs.push(Slice.of(FIELD_PREFIX + name.toString()), value);
    });
  } while (cursor !== 0 && bytes <= maxBytes);
  return record(hash.entry, deadline, bytes <= maxBytes ? pairs : [OMITTED, FIELDS]);
}

/** For any type but a hash. */
export function keyRecord(entry: Entry, deadline: number, maxBytes: number): ExpiryRecord {
  if (entry.type === TypeCode.String)
    return record(entry, deadline, ifItFits(VALUE, entry.content, maxBytes));
  const mayFit = entry.bytes <= Math.max(MIN_SERIALISED_MEMORY, maxBytes * MAX_MEMORY_RATIO);
  const content = mayFit ? ifItFits(DUMP, Slice.of(dumpValue(entry, false)), maxBytes) : [OMITTED, DUMP];
  return record(entry, deadline, content);
}
