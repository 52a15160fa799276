import type { Slice } from '../../base/slice';
import type { Database } from '../../keyspace/database';
import { STRING } from '../../values/string';

/** Opens a string for writing, and makes it at least this long. If memory runs out, nothing has changed. */
export function writeAtLeast(db: Database, key: Slice, length: number): { bytes: Slice; hasGrown: boolean } {
  const existing = db.write(key, STRING);
  const string = existing ?? db.create(key, STRING);
  const { bytes } = string;
  const oldLength = bytes.length;
  if (oldLength >= length && string.isEdited) return { bytes, hasGrown: false };
  try {
    return { bytes: string.resize(Math.max(oldLength, length)), hasGrown: length > oldLength };
  } catch (error) {
    if (!existing) db.displace(string.entry);
    throw error;
  }
}
