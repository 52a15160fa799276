import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import { STRING } from '../../string/type';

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
