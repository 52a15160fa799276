// A stream's entries are saved as nodes: a base ID, then a listpack of
//
//   live count, deleted count, the number of the node's fields, those fields, 0
//
// and for each entry: flags, its ID as two differences from the base, either just values (for the node's fields)
// or a number of pairs and the pairs, and last how many elements all that took.

import { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';
import { ensure, type Steps } from '../../store/rdb/format';
import { ListpackBuilder } from '../../store/rdb/listpack-builder';
import { Listpack } from '../../store/rdb/packings';
import type { RdbReader } from '../../store/rdb/reader';
import type { RdbWriter } from '../../store/rdb/writer';
import { DAMAGED_ENTRIES, idOf } from './codec-numbers';
import type { EntryCursor } from './entry-cursor';
import { ID_BYTES, StreamId } from './id';
import type { Stream } from './stream';

const DELETED = 1;
const SAME_FIELDS = 2;
/** The flags and the two halves of the ID. */
const LEADING_ELEMENTS = 3;
/** Entries share field names, so a small node could stand for any amount of data. Redis's have up to 100. */
const MAX_EXPANSION = 256;

/** Differences wrap around at 64 bits. */
function subtract(a: Int64, b: Int64): Int64 {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : narrow(BigInt.asIntN(64, BigInt(a) - BigInt(b)));
}

function add(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && a + b >= 0 && Number.isSafeInteger(a + b))
    return a + b;
  return narrow(BigInt.asUintN(64, BigInt(a) + BigInt(b)));
}

/** Each of the stream's own nodes becomes one of Redis's. */
export function* writeNodes(out: RdbWriter, stream: Stream): Steps {
  const pack = new ListpackBuilder(out);
  out.length(stream.nodeCount);
  for (let index = 0; index < stream.nodeCount; index++) {
    if (index > 0) yield;
    writeNode(out, pack, stream, index);
  }
}

function writeNode(out: RdbWriter, pack: ListpackBuilder, stream: Stream, index: number): void {
  const { firstId: base, liveCount, fields } = stream.node(index);
  pack.begin();
  for (const count of [liveCount, 0, fields.length]) pack.integer(count);
  for (const field of fields) pack.string(field);
  pack.integer(0);
  const cursor = stream.entries(base);
  for (let left = liveCount; left > 0 && cursor.next(); left--) writeEntry(pack, cursor, base);
  const { digitBlock } = stream.entry.storage;
  base.write(digitBlock, 0);
  out.string(new Slice(digitBlock, 0, ID_BYTES));
  out.string(pack.finish());
}

function writeEntry(pack: ListpackBuilder, cursor: EntryCursor, base: StreamId): void {
  const { id, fieldCount, sharesFields } = cursor;
  pack.integer(sharesFields ? SAME_FIELDS : 0);
  pack.integer(subtract(id.ms, base.ms));
  pack.integer(subtract(id.sequence, base.sequence));
  if (!sharesFields) pack.integer(fieldCount);
  for (let i = 0; i < fieldCount; i++) {
    if (!sharesFields) pack.string(cursor.field());
    const value = cursor.storedValue();
    if (typeof value === 'number') pack.integer(value);
    else pack.string(value);
  }
  pack.integer(elementsOf(fieldCount, sharesFields));
}

function elementsOf(pairs: number, isAlike: boolean): number {
  return LEADING_ELEMENTS + (isAlike ? pairs : 1 + 2 * pairs);
}

export function* readNodes(input: RdbReader, stream: Stream): Steps {
  for (let left = input.count(); left > 0; left--) {
    readNode(idOf(input.string()), new Listpack(input), stream);
    if (left > 1) yield;
  }
}

function readNode(base: StreamId, pack: Listpack, stream: Stream): void {
  let budget = pack.bytesLeft * MAX_EXPANSION;
  let live = Number(pack.integer());
  let deleted = Number(pack.integer());
  const fields = readStrings(pack, Number(pack.integer()));
  const fieldBytes = fields.reduce((sum, { length }) => sum + length, 0);
  ensure(pack.integer() === 0, DAMAGED_ENTRIES);
  while (!pack.isDone) {
    const flags = Number(pack.integer());
    const id = StreamId.of(add(base.ms, pack.integer()), add(base.sequence, pack.integer()));
    const isAlike = (flags & SAME_FIELDS) !== 0;
    const words = isAlike ? withValues(fields, pack) : readStrings(pack, 2 * Number(pack.integer()));
    ensure(words.length > 0 && pack.integer() === elementsOf(words.length / 2, isAlike), DAMAGED_ENTRIES);
    if (isAlike) budget -= fieldBytes;
    ensure(budget >= 0, "a stream's node repeats its field names too often");
    if (flags & DELETED) {
      deleted--;
    } else {
      ensure(id.compare(stream.lastId) > 0, "a stream's entries are out of order");
      stream.append(id, words);
      live--;
    }
  }
  ensure(live === 0 && deleted === 0, DAMAGED_ENTRIES);
}

function readStrings(pack: Listpack, count: number): Slice[] {
  const strings: Slice[] = [];
  while (strings.length < count) strings.push(pack.string());
  return strings;
}

function withValues(fields: readonly Slice[], pack: Listpack): Slice[] {
  const words: Slice[] = [];
  for (const field of fields) words.push(field, pack.string());
  return words;
}
