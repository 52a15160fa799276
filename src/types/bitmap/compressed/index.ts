import { copyBytes } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { type Database, openAs } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { Event } from '../../../store/events';
import { STRING } from '../../string/type';
import { type Bitmap, StringBitmap } from '../bitmap';
import type { Compression } from '../compression';
import { BitmapEvent } from '../events';
import { BitOperation } from '../operations';
import { BITMAP_BYTES, CompressedBitmap } from './bitmap';
import { combineInto, countMissingContainers } from './combining';
import { COMPRESSED_BITMAP } from './type';

const MAX_MISSING_CONTAINERS = 65_536;
const TOO_SPARSE = new ReplyError(
  `ERR BITOP NOT would materialize more than ${MAX_MISSING_CONTAINERS} missing Roaring chunks`,
);

/** The entry keeps its deadline. If memory runs out, nothing has changed. */
function compress({ table }: Database, entry: Entry): void {
  const { bytes } = openAs(entry, STRING);
  const aside = table.allocateEmpty(entry.key, 0, COMPRESSED_BITMAP);
  try {
    combineInto(new CompressedBitmap(aside), bytes.length, BitOperation.Or, [new StringBitmap(bytes)]);
    table.replaceValue(entry, COMPRESSED_BITMAP.code, BITMAP_BYTES);
  } catch (error) {
    table.remove(aside);
    throw error;
  }
  copyBytes(aside.block, aside.valueStart, entry.block, entry.valueStart, BITMAP_BYTES);
  entry.flags |= OWNS_SLOTS;
  table.removeAlias(aside);
}

function convert(db: Database, key: Slice, string: Entry | undefined): Entry {
  if (string) compress(db, string);
  const entry = string ?? db.create(key, COMPRESSED_BITMAP).entry;
  db.changed(key, Event.Unnamed);
  if (string) db.changed(key, Event.TypeChanged, 0);
  return entry;
}

function store(
  db: Database,
  key: Slice,
  length: number,
  operation: BitOperation,
  sources: readonly Bitmap[],
): void {
  const isLimited = operation === BitOperation.Not && !db.keyspace.replaying;
  if (isLimited && countMissingContainers(sources[0]) > MAX_MISSING_CONTAINERS) throw TOO_SPARSE;
  db.replace(key, COMPRESSED_BITMAP, BitmapEvent.CompressedSet, (result) =>
    combineInto(result, length, operation, sources),
  );
}

export const types = [COMPRESSED_BITMAP];
export const handlers = {};
export const create = (): Compression => ({ open: COMPRESSED_BITMAP.open, convert, store });
