// What the expiry stream says about a key, a field or a member. Each record is an entry's fields and values in turn.
// The data that it describes is freed next, so that is copied, to one buffer that all records share.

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
const OMITTED = Slice.of('omitted');
const FIELDS = Slice.of('fields');
const PIECE = Slice.of('piece');
const PIECES = Slice.of('pieces');
/** Goes before each name in a whole hash. None of the other names starts with it. */
const FIELD_PREFIX = Slice.of('field:');

/** A part has a name of its own, so that a reader that knows nothing of pieces cannot take it for the whole. */
interface ContentNames {
  readonly whole: Slice;
  readonly part: Slice;
}

const VALUE: ContentNames = { whole: Slice.of('value'), part: Slice.of('value-part') };
const DUMP: ContentNames = { whole: Slice.of('dump'), part: Slice.of('dump-part') };

/** A value whose memory is this many times the limit is left out without being serialised first. */
const MAX_MEMORY_RATIO = 4;
/** For a limit of few pieces, where a waste of effort matters less. */
const MIN_SERIALISED_PIECES = 32;
const MIN_SERIALISED_MEMORY = 4096;
const MAX_IDLE_BYTES = 256 * 1024;

/** The key that a record is about. */
export function keyOf(record: ExpiryRecord): Slice {
  return record[1];
}

export class RecordMaker {
  hasContent = true;
  maxPieceBytes = 0;
  maxPieces = 1;
  /** It has no pool, so a block that it outgrows stays good for the slices of it. */
  private readonly copies = new ByteBuffer();
  private readonly typeNames: Slice[] = [];

  ofMember(entry: Entry, { name, value, deadline }: TimedMember): ExpiryRecord[] {
    const head = this.head(entry, deadline);
    const isField = entry.typeCode === HASH.code;
    head.push(isField ? FIELD : MEMBER, this.copy(name));
    // A set's members have no value.
    return isField || value.length > 0 ? this.withBytes(head, VALUE, value) : [head];
  }

  ofKey(entry: Entry, deadline: Int64): ExpiryRecord[] {
    const head = this.head(entry, deadline);
    if (entry.typeCode === STRING.code) return this.withBytes(head, VALUE, contentOf(entry));
    if (entry.typeCode !== HASH.code)
      return this.withBytes(head, DUMP, this.hasContent ? this.dump(entry) : undefined);
    return this.inPieces(
      head,
      (this.hasContent && this.groupFields(HASH.open(entry))) || [[OMITTED, FIELDS]],
    );
  }

  /** Ends the life of all records so far. */
  clear(): void {
    this.copies.consume(this.copies.length);
    this.copies.trim(MAX_IDLE_BYTES);
  }

  private get maxBytes(): number {
    return this.maxPieceBytes * this.maxPieces;
  }

  private head(entry: Entry, deadline: Int64): Slice[] {
    const digits = this.copy(entry.storage.digits(deadline));
    return [KEY, this.copy(entry.key), TYPE, this.typeNameOf(entry), DEADLINE, digits];
  }

  private typeNameOf(entry: Entry): Slice {
    this.typeNames[entry.typeCode] ??= Slice.of(tableOf(entry).types.of(entry).name);
    return this.typeNames[entry.typeCode];
  }

  private withBytes(head: Slice[], names: ContentNames, content: Slice | undefined): ExpiryRecord[] {
    if (!content || !this.hasContent || content.length > this.maxBytes) head.push(OMITTED, names.whole);
    else if (content.length <= this.maxPieceBytes) head.push(names.whole, this.copy(content));
    else
      return this.inPieces(
        head,
        this.cut(this.copy(content)).map((part) => [names.part, part]),
      );
    return [head];
  }

  private cut(content: Slice): Slice[] {
    const size = this.maxPieceBytes;
    return Array.from({ length: Math.ceil(content.length / size) }, (_, i) =>
      content.part(i * size, Math.min(size, content.length - i * size)),
    );
  }

  private inPieces(head: Slice[], contents: readonly Slice[][]): ExpiryRecord[] {
    if (contents.length === 1) return [head.concat(contents[0])];
    const count = Slice.of(String(contents.length));
    return contents.map((content, i) =>
      head.concat([PIECE, Slice.of(String(i + 1)), PIECES, count], content),
    );
  }

  /** Names and values, for each piece; undefined past the limit. A pair is never divided. */
  private groupFields(hash: Hash): Slice[][] | undefined {
    if (!this.fits(hash)) return undefined;
    const groups: Slice[][] = [];
    let room = -1;
    hash.walk(0, Infinity, (name, value) => {
      const bytes = name.length + value.length;
      if (bytes > room) {
        groups.push([]);
        room = this.maxPieceBytes;
      }
      room -= bytes;
      groups[groups.length - 1].push(this.prefixed(name), this.copy(value));
    });
    return groups;
  }

  private fits(hash: Hash): boolean {
    let room = this.maxBytes;
    let cursor = 0;
    // Only one name can be empty.
    if (hash.size - 1 > room) return false;
    do {
      cursor = hash.walk(cursor, 1, (name, value) => {
        room -= name.length + value.length;
      });
    } while (cursor !== 0 && room >= 0);
    return room >= 0;
  }

  private dump(entry: Entry): Slice | undefined {
    const pieces = Math.max(MIN_SERIALISED_PIECES, this.maxPieces * MAX_MEMORY_RATIO);
    const maxMemory = Math.max(MIN_SERIALISED_MEMORY, this.maxPieceBytes * pieces);
    const mayFit = tableOf(entry).bytesOf(entry, maxMemory) <= maxMemory;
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
