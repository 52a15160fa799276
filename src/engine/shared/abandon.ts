import type { Database } from '../../store/database';
import type { Value } from '../../store/entries/value-type';

/** Returns the error, having removed a new collection that it kept from getting a first element. */
export function abandon(db: Database, collection: Value, error: unknown): unknown {
  db.removeIfSpent(collection);
  return error;
}
