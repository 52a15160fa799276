import type { Slice } from '../../../base/bytes/slice';
import { OUT_OF_MEMORY, ReplyError, WRONG_TYPE } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import type { Context } from '../context';
import { asSeries, type Series } from '../series';

export type SeriesHandler = Handler<Context>;

/** Not `OUT_OF_MEMORY` itself, which tells the dispatcher that a write may be half done. */
const NO_ROOM = new ReplyError(OUT_OF_MEMORY.message);

export function refusal(reason: string): ReplyError {
  return new ReplyError(`ERR TSDB: ${reason}`);
}

/** Redis gives a few errors without "ERR". */
export function bareRefusal(reason: string): ReplyError {
  return new ReplyError(`TSDB: ${reason}`);
}

const MISSING = refusal('the key does not exist');
export const NOT_A_SERIES: ReplyError = new ReplyError(`ERR ${WRONG_TYPE.message}`);

export function requireSeries(entry: Entry | undefined, wrongType: ReplyError = NOT_A_SERIES): Series {
  const series = asSeries(entry);
  if (series) return series;
  throw entry ? wrongType : MISSING;
}

export function readSeries(db: Database, key: Slice): Series {
  return requireSeries(db.readAny(key));
}

export function writeSeries(db: Database, key: Slice): Series {
  return requireSeries(db.writeAny(key));
}

/** For a write that changes nothing when memory runs out. */
export function allOrNothing(handler: SeriesHandler): SeriesHandler {
  return (client, args, context) => {
    try {
      handler(client, args, context);
    } catch (error) {
      throw error === OUT_OF_MEMORY ? NO_ROOM : error;
    }
  };
}
