import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { readPositiveTime, TIME_OPTIONS, type TimeForm, timeFormAt } from '../../../engine/shared/deadlines';
import { expireAt } from '../../../engine/shared/key-lifetime';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import type { Entry } from '../../../store/entries/entry';
import { Event, type KeyEvent } from '../../../store/events';
import { contentOf } from '../string';
import { STRING } from '../type';
import { type Arithmetic, FLOATS, INTEGERS } from './arithmetic';
import { putString } from './store';

const BOUNDS_CROSSED = new ReplyError("ERR LBOUND can't be greater than UBOUND");
const ENX_ALONE = new ReplyError('ERR ENX flag requires an expiration');

/** Each option may come once. Numbers are known by their indexes, since their kind may be named after them. */
class Options {
  isFloat = false;
  incrementAt = 0;
  lowestAt = 0;
  highestAt = 0;
  saturates = false;
  form: TimeForm | undefined = undefined;
  timeAt = 0;
  persists = false;
  /** The time is only for a key that has none. */
  keepsDeadline = false;

  constructor(args: Args) {
    for (let i = 2; i < args.count; i++) {
      if (i + 1 < args.count && this.readWithValue(args, i)) i++;
      else if (!this.saturates && args.is(i, 'SATURATE')) this.saturates = true;
      else if (this.persists || this.keepsDeadline) throw SYNTAX_ERROR;
      else if (args.is(i, 'ENX')) this.keepsDeadline = true;
      else if (!this.form && args.is(i, 'PERSIST')) this.persists = true;
      else throw SYNTAX_ERROR;
    }
  }

  private readWithValue(args: Args, i: number): boolean {
    if (this.incrementAt === 0 && (args.is(i, 'BYINT') || args.is(i, 'BYFLOAT'))) {
      this.isFloat = args.is(i, 'BYFLOAT');
      this.incrementAt = i + 1;
    } else if (this.highestAt === 0 && args.is(i, 'UBOUND')) this.highestAt = i + 1;
    else if (this.lowestAt === 0 && args.is(i, 'LBOUND')) this.lowestAt = i + 1;
    else if (this.form || this.persists) return false;
    else {
      this.form = timeFormAt(args, i);
      this.timeAt = i + 1;
      return this.form !== undefined;
    }
    return true;
  }
}

/** Stores the result with its deadline, and propagates both outright. */
function store(
  client: Client,
  key: Slice,
  existing: Entry | undefined,
  text: Slice,
  event: KeyEvent,
  options: Options,
  wanted: Int64,
): void {
  const { db, effects } = client;
  const old = existing ? db.deadlineOf(existing) : NO_DEADLINE;
  const isTimed = options.form !== undefined && !(options.keepsDeadline && old !== NO_DEADLINE);
  if (isTimed && db.keyspace.expiry.hasPassed(wanted)) return existing && expireAt(client, existing, wanted);
  const deadline = isTimed || options.persists ? wanted : old;
  if (existing) STRING.open(existing).assign(text);
  else putString(db, key, undefined, text, deadline);
  if (existing && deadline !== old) db.setDeadline(existing, deadline);
  db.changed(key, event);
  if (isTimed || deadline !== old) db.changed(key, isTimed ? Event.Expire : Event.Persist, 0);
  if (!effects.active) return;
  if (isTimed) effects.rewrite(db, 'SET', key, text, 'PXAT', deadline);
  else if (options.persists) effects.rewrite(db, 'SET', key, text);
  else effects.rewrite(db, 'SET', key, text, 'KEEPTTL');
}

function increment<N>(client: Client, args: Args, options: Options, numbers: Arithmetic<N>): void {
  const { db, reply } = client;
  const { storage, now } = db.keyspace;
  const { incrementAt, lowestAt, highestAt, form } = options;
  const amount = incrementAt === 0 ? numbers.one : numbers.readIncrement(args.bytes(incrementAt));
  const lowest = lowestAt === 0 ? undefined : numbers.readBound(args.bytes(lowestAt), 'LBOUND');
  const highest = highestAt === 0 ? undefined : numbers.readBound(args.bytes(highestAt), 'UBOUND');
  if (lowest !== undefined && highest !== undefined && numbers.isBelow(highest, lowest)) throw BOUNDS_CROSSED;
  if (options.keepsDeadline && !form) throw ENX_ALONE;
  const deadline = form ? readPositiveTime(args, options.timeAt, form, now) : NO_DEADLINE;
  const existing = db.write(args.key(1), STRING)?.entry;
  const current = existing ? numbers.readValue(contentOf(existing)) : numbers.zero;

  const sum = numbers.add(current, amount);
  let bound: N | undefined;
  if (sum === undefined)
    bound = numbers.isBelow(amount, numbers.zero) ? (lowest ?? numbers.min) : (highest ?? numbers.max);
  else if (highest !== undefined && numbers.isBelow(highest, sum)) bound = highest;
  else if (lowest !== undefined && numbers.isBelow(sum, lowest)) bound = lowest;
  const isRefused = bound !== undefined && !options.saturates;
  const result = isRefused ? current : ((bound ?? sum) as N);
  const applied = bound === undefined ? amount : numbers.difference(result, current);
  reply.array(2);
  numbers.reply(reply, storage, result);
  numbers.reply(reply, storage, applied);
  if (!isRefused)
    store(client, args.key(1), existing, numbers.text(storage, result), numbers.event, options, deadline);
}

export const increx = command({
  syntax: `INCREX key [BYFLOAT increment | BYINT increment] [LBOUND lowerbound] [UBOUND upperbound] [SATURATE] [${TIME_OPTIONS} | PERSIST] [ENX]`,
  summary: 'Adds to a number within bounds, sets its deadline, and returns the number and what was added.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run(client, args) {
    const options = new Options(args);
    if (options.isFloat) increment(client, args, options, FLOATS);
    else increment(client, args, options, INTEGERS);
  },
});
