import { ReplyError } from '../../../base/errors';
import { addInt64, INT32_MAX, INT64_MAX, type Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import { echo } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import type { StreamId } from '../id';
import { readIds } from './ids';
import { openGroup } from './membership';

const BAD_MODE = new ReplyError('ERR mode must be SILENT, FAIL, or FATAL');
const BAD_NUMIDS = new ReplyError('ERR numids must be a positive integer');
const TOO_FEW_IDS = new ReplyError("ERR number of IDs doesn't match numids");
const NO_IDS = new ReplyError('ERR syntax error, expected IDS keyword');
const NEGATIVE_RETRIES = new ReplyError('ERR Invalid RETRYCOUNT value, must be >= 0');

/** From the deliveries so far to those that a released entry is to have. */
type Recount = (deliveries: Int64) => Int64;

function readMode(args: Args): Recount {
  if (args.is(3, 'SILENT'))
    return (deliveries) => (deliveries > 0 ? (addInt64(deliveries, -1) ?? deliveries) : 0);
  if (args.is(3, 'FAIL')) return (deliveries) => deliveries;
  if (args.is(3, 'FATAL')) return () => INT64_MAX;
  throw BAD_MODE;
}

function readRelease(args: Args): { ids: StreamId[]; recount: Recount; isForced: boolean } {
  let recount = readMode(args);
  let isForced = false;
  let first = 0;
  let count = 0;
  for (let i = 4; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (hasValue && args.is(i, 'IDS')) {
      count = args.integerBetween(i + 1, 1, INT32_MAX, BAD_NUMIDS);
      first = i + 2;
      if (first + count > args.count) throw TOO_FEW_IDS;
      i += 1 + count;
    } else if (hasValue && args.is(i, 'RETRYCOUNT')) {
      const retries = args.int64(++i);
      if (retries < 0) throw NEGATIVE_RETRIES;
      recount = () => retries;
    } else if (args.is(i, 'FORCE')) isForced = true;
    else throw new ReplyError(`ERR Unrecognized XNACK option '${echo(args.bytes(i), Infinity)}'`);
  }
  if (count === 0) throw NO_IDS;
  return { ids: readIds(args, first, first + count), recount, isForced };
}

export const xnack: Handler = ({ db, reply, blocking }, args) => {
  const [stream, group] = openGroup(db, args);
  const { ids, recount, isForced } = readRelease(args);
  let released = 0;
  for (const id of ids) {
    const pending = group.findPending(id);
    if (!pending && !(isForced && stream.find(id))) continue;
    group.release(id, recount(pending?.deliveries ?? 0));
    released++;
  }
  db.changed(args.key(1), Event.Bookkeeping, released);
  if (released > 0) blocking.signalRetries(db, args.key(1));
  reply.integer(released);
};
