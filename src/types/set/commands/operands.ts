import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import type { Operands } from '../algebra';
import { SET } from '../type';

export function readSets(db: Database, keys: readonly Slice[]): Operands {
  const mayExpire = db.hasDue;
  const operands = keys.map((key) => db.read(key, SET));
  if (!mayExpire) return operands;
  // A key may be named twice, and each lookup may remove members and so move the set.
  return operands.map((set, i) => {
    const entry = set && db.table.find(keys[i]);
    return entry && SET.open(entry);
  });
}
