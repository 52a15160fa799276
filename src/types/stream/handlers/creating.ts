import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import type { Stream } from '../stream';
import { STREAM } from '../type';

/** The key must be missing. */
export function createStream(db: Database, key: Slice): Stream {
  const stream = db.create(key, STREAM);
  try {
    stream.adoptSettings();
  } catch (error) {
    db.displace(stream.entry);
    throw error;
  }
  return stream;
}
