import { NO_DEADLINE } from '../memory/deadline-heap';
import { Digest } from './entries/digest';
import type { Entry } from './entries/entry';
import { tableOf } from './key-table';
import type { Keyspace } from './keyspace';

/** Of a value, and of whether it has a deadline. */
export function digestValue(entry: Entry, digest: Digest = new Digest()): Digest {
  const table = tableOf(entry);
  const type = table.types.of(entry);
  type.digest(type.open(entry), digest.mixNumber(type.digestCode ?? type.code));
  return table.deadlineOf(entry) === NO_DEADLINE ? digest : digest.add('!!expire!!');
}

/** Of all that is stored, due or not. */
export function digestDataset({ databases }: Keyspace): Digest {
  const whole = new Digest();
  for (const { id, table } of databases) {
    if (table.size > 0) whole.mixNumber(id);
    table.index.forEach((handle) => {
      const entry = table.open(handle);
      whole.add(digestValue(entry, new Digest().mix(entry.key)));
    });
  }
  return whole;
}
