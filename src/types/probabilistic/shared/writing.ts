// How the commands make values and add to them, so that a failure changes nothing, here or on a replica.

import type { Slice } from '../../../base/bytes/slice';
import { OUT_OF_MEMORY, ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { LARGE_BYTES } from '../../../memory/memory';
import type { Args } from '../../../resp/args';
import type { Value, ValueType } from '../../../store/entries/value-type';
import { Event } from '../../../store/events';

/** Breaks a WATCH and ends cached copies. RedisBloom has no notifications of its own. */
export const CHANGED = Event.Unnamed;

/** Does work that allocates about `bytes`, and changes nothing if it fails. Any lack of memory becomes `refusal`. */
export function withRoom<Result>(
  client: Client,
  bytes: number,
  refusal: ReplyError,
  work: () => Result,
): Result {
  const { control } = client.db.table.storage.memory;
  if (bytes >= LARGE_BYTES && !client.isReplaying && control?.reserve(bytes) === false) throw refusal;
  try {
    return work();
  } catch (error) {
    throw error === OUT_OF_MEMORY ? refusal : error;
  }
}

/** A value to be made. */
export interface Blueprint<View extends Value> {
  readonly type: ValueType<View>;
  /** About how much memory it takes. */
  readonly bytes: number;
  readonly build: (value: View) => void;
}

/** Puts a new value at the key, and reports that. */
export function create<View extends Value>(
  client: Client,
  key: Slice,
  { type, bytes, build }: Blueprint<View>,
  refusal: ReplyError,
): View {
  return withRoom(client, bytes, refusal, () => client.db.replace(key, type, CHANGED, build) as View);
}

/** The items at the end of a request. */
export interface Items {
  readonly first: number;
  /** The words that each takes. */
  readonly step: number;
  /** Adds the item at this index and replies. Returns whether that changed anything, or throws and changes nothing. */
  add(index: number): boolean;
  /** Replies for an item that was refused, and returns whether to go on. The default replies with the error, and does. */
  refuse?(error: ReplyError): boolean;
}

/** Replies with an array. The log and replicas get only the items that were taken, as they might take others too. */
export function addEach({ db, reply, effects }: Client, args: Args, items: Items): void {
  const { first, step } = items;
  const opened = reply.open();
  let refused: Set<number> | undefined;
  let hasChanged = false;
  let end = first;
  for (let goesOn = true; goesOn && end < args.count; end += step) {
    try {
      if (items.add(end)) hasChanged = true;
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      refused = (refused ?? new Set()).add(end);
      if (items.refuse) goesOn = items.refuse(error);
      else reply.error(error.message);
    }
  }
  if (hasChanged) db.changed(args.key(1), CHANGED);
  reply.close(opened, 'array', (end - first) / step);
  if (!hasChanged) effects.suppress();
  else if (refused && effects.active) {
    const isTaken = (index: number): boolean =>
      index < first || !refused.has(index - ((index - first) % step));
    effects.rewrite(
      db,
      args.range(0, end).filter((_, index) => isTaken(index)),
    );
  }
}
