// What the expiry stream says about a key or field. Each record is an entry's fields and values in turn. The data
// that it describes is freed next, so that is copied, to one buffer that all records share.

import { ByteBuffer } from '../../base/bytes/byte-buffer';
import { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import type { Entry } from '../../store/entries/entry';
import type { TimedMember } from '../../store/entries/value-type';
import { tableOf } from '../../store/key-table';
import { dumpValue } from '../../store/rdb/payload';
import type { Hash } from '../../types/hash/hash';
import { HASH } from '../../types/hash/type';
import { contentOf } from '../../types/string/string';
import { STRING } from '../../types/string/type';

export type ExpiryRecord = readonly Slice[];

const KEY = Slice.of('key');
const TYPE = Slice.of('type');
const DEADLINE = Slice.of('deadline');
const FIELD = Slice.of('field');
const MEMBER = Slice.of('member');
const VALUE = Slice.of('value');
const DUMP = Slice.of('dump');
const OMITTED = Slice.of('omitted');
const FIELDS = Slice.of('fields');
/** Goes before each name in a whole hash. None of the names above starts with it. */
const FIELD_PREFIX = Slice.of('field:');
/** A value whose memory is this many times the limit is left out without being serialised first. */
const MAX_MEMORY_RATIO = 32;
const MIN_SERIALISED_MEMORY = 4096;
const MAX_IDLE_BYTES = 256 * 1024;

export class RecordMaker {
  maxContentBytes = 0;
  /** It has no pool, so a block that it outgrows stays good for the slices of it. */
  private readonly copies = new ByteBuffer();

  private readonly typeNames: Slice[] = [];

  ofMember(entry: Entry, { name, value, deadline }: TimedMember): ExpiryRecord {
    const record = this.start(entry, deadline);
    const isField = entry.typeCode === HASH.code;
    record.push(isField ? FIELD : MEMBER, this.copy(name));
    // A set's members have no value.
    return isField || value.length > 0 ? this.withContent(record, VALUE, value) : record;
  }

  private ofHash(hash: Hash, deadline: Int64): ExpiryRecord {
    const pairs: Slice[] = [];
    let room = this.maxContentBytes;
    let cursor = 0;
    do {
      cursor = hash.walk(cursor, 1, (name, value) => {
        room -= name.length + value.length;
        if (room >= 0) pairs.push(this.prefixed(name), this.copy(value));
      });
    } while (cursor !== 0 && room >= 0);
    return this.start(hash.entry, deadline).concat(room >= 0 ? pairs : [OMITTED, FIELDS]);
  }

  ofKey(entry: Entry, deadline: Int64): ExpiryRecord {
    if (entry.typeCode === HASH.code) return this.ofHash(HASH.open(entry), deadline);
    const record = this.start(entry, deadline);
    return entry.typeCode === STRING.code
      ? this.withContent(record, VALUE, contentOf(entry))
      : this.withContent(record, DUMP, this.dump(entry));
  }

  /** Ends the life of all records so far. */
  clear(): void {
    this.copies.consume(this.copies.length);
    this.copies.trim(MAX_IDLE_BYTES);
  }

  private start(entry: Entry, deadline: Int64): Slice[] {
    const digits = this.copy(entry.storage.digits(deadline));
    return [KEY, this.copy(entry.key), TYPE, this.typeNameOf(entry), DEADLINE, digits];
  }

  private typeNameOf(entry: Entry): Slice {
    this.typeNames[entry.typeCode] ??= Slice.of(tableOf(entry).types.of(entry).name);
    return this.typeNames[entry.typeCode];
  }

  private withContent(record: Slice[], name: Slice, content: Slice | undefined): ExpiryRecord {
    if (content && content.length <= this.maxContentBytes) record.push(name, this.copy(content));
    else record.push(OMITTED, name);
    return record;
  }

  private dump(entry: Entry): Slice | undefined {
    const maxBytes = Math.max(MIN_SERIALISED_MEMORY, this.maxContentBytes * MAX_MEMORY_RATIO);
    const mayFit = tableOf(entry).bytesOf(entry, maxBytes) <= maxBytes;
    return mayFit ? Slice.of(dumpValue(entry, false)) : undefined;
  }

  private prefixed(name: Slice): Slice {
    this.copy(FIELD_PREFIX);
    this.copy(name);
    return this.last(FIELD_PREFIX.length + name.length);
  }

  private copy({ block, start, length }: Slice): Slice {
    this.copies.append(block, start, length);
    return this.last(length);
  }

  private last(length: number): Slice {
    return new Slice(this.copies.block, this.copies.end - length, length);
  }
}
