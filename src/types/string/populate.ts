import { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import type { Args } from '../../resp/args';
import { store } from './commands/store';
import { checkStringSize } from './size';

/** DEBUG POPULATE: adds those of the keys "prefix:0", "prefix:1" and so on that are missing. */
export function populate({ db, reply, effects }: Client, args: Args): void {
  const count = args.nonNegative(2);
  const prefix = args.count > 3 ? args.text(3) : 'key';
  const size = args.count > 4 ? args.nonNegative(4) : 0;
  checkStringSize(db, size);
  const padded = Buffer.alloc(size);
  for (let i = 0; i < count; i++) {
    const key = Slice.of(`${prefix}:${i}`);
    if (db.peek(key)) continue;
    padded.write(`value:${i}`);
    const value = Slice.of(size > 0 ? padded : `value:${i}`);
    store(db, key, db.writeAny(key), value);
    effects.rewrite(db, 'SET', key, value);
  }
  reply.ok();
}
