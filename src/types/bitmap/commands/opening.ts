import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import { type Database, openAs } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { maxStringBytes } from '../../string/size';
import { STRING } from '../../string/type';
import { type Bitmap, StringBitmap } from '../bitmap';
import { COMPRESSED_CODE, type Compressed, type Compression } from '../compression';
import { compressesByDefault } from '../settings';
import { BAD_OFFSET } from './offsets';

/** A field that starts within the limit on strings may end this far past it. */
const MAX_FIELD_BYTES = 8;

interface Opened {
  readonly bitmap: Bitmap;
  readonly hasGrown: boolean;
}

export function readBitmap(db: Database, key: Slice, compressed: Compressed): Bitmap | undefined {
  const entry = db.readAny(key);
  if (!entry) return undefined;
  return entry.typeCode === COMPRESSED_CODE
    ? compressed.get().open(entry)
    : new StringBitmap(openAs(entry, STRING).bytes);
}

/** Opens a bitmap for writing, and makes it at least this long. */
export function writeAtLeast(client: Client, key: Slice, length: number, compressed: Compressed): Opened {
  const { db } = client;
  const entry = db.writeAny(key);
  if (entry?.typeCode === COMPRESSED_CODE || compressesByDefault(db))
    return writeCompressed(client, key, entry, length, compressed.get());
  return writeString(db, key, entry, length);
}

function writeCompressed(
  { db, effects }: Client,
  key: Slice,
  entry: Entry | undefined,
  length: number,
  compression: Compression,
): Opened {
  const isCompressed = entry?.typeCode === COMPRESSED_CODE;
  const bitmap = compression.open(isCompressed ? entry : compression.convert(db, key, entry));
  if (!isCompressed) effects.emit(db, 'BITCONVERT', key);
  const hasGrown = length > bitmap.byteLength;
  if (hasGrown) bitmap.byteLength = length;
  return { bitmap, hasGrown };
}

/** If memory runs out, nothing has changed. */
function writeString(db: Database, key: Slice, entry: Entry | undefined, length: number): Opened {
  if (length > maxStringBytes(db) + MAX_FIELD_BYTES) throw BAD_OFFSET;
  const string = entry ? openAs(entry, STRING) : db.create(key, STRING);
  const { bytes } = string;
  const oldLength = bytes.length;
  if (oldLength >= length && string.isEdited) return { bitmap: new StringBitmap(bytes), hasGrown: false };
  try {
    return {
      bitmap: new StringBitmap(string.resize(Math.max(oldLength, length))),
      hasGrown: length > oldLength,
    };
  } catch (error) {
    if (!entry) db.displace(string.entry);
    throw error;
  }
}
