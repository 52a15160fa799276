import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import { DEFAULT_TERMS } from '../idempotence/ledger';
import type { Sweeper } from '../idempotence/sweeper';
import { MAX_IDMP_SECONDS, MAX_IDMP_SIZE } from '../settings';
import { STREAM } from '../type';
import { readId } from './ids';
import { Message } from './message';
import { isReplayed } from './write-options';

const NO_PARAMETER = new ReplyError('ERR At least one parameter must be specified');
const NO_PRODUCER = new ReplyError('ERR producer ID must be non-empty');
const NO_IID = new ReplyError('ERR idempotent ID must be non-empty');
const NO_ENTRY = new ReplyError('ERR No such message in stream');
const IID_TAKEN = new ReplyError('ERR IID already exists for this producer with a different stream ID');

const DURATION = { name: 'IDMP-DURATION', max: MAX_IDMP_SECONDS, unit: 'seconds' };
const MAX_SIZE = { name: 'IDMP-MAXSIZE', max: MAX_IDMP_SIZE, unit: 'entries' };

function readLimits(args: Args): Map<typeof DURATION, number> {
  const limits = new Map<typeof DURATION, number>();
  for (let i = 2; i < args.count; i += 2) {
    const limit = [DURATION, MAX_SIZE].find(({ name }) => args.is(i, name));
    if (!limit || i + 1 === args.count) throw SYNTAX_ERROR;
    const { name, max, unit } = limit;
    if (limits.has(limit)) throw new ReplyError(`ERR ${name} specified multiple times`);
    const value = args.integer(i + 1);
    if (value < 1 || value > max) throw new ReplyError(`ERR ${name} must be between 1 and ${max} ${unit}`);
    limits.set(limit, value);
  }
  if (limits.size === 0) throw NO_PARAMETER;
  return limits;
}

export const xcfgset: Handler = ({ db, reply }, args) => {
  const stream = db.write(args.key(1), STREAM);
  if (!stream) throw NO_SUCH_KEY;
  const limits = readLimits(args);
  const { seconds, maxSize } = stream.ledger ?? DEFAULT_TERMS;
  if (stream.limitIdempotence(limits.get(DURATION) ?? seconds, limits.get(MAX_SIZE) ?? maxSize))
    db.changed(args.key(1), Event.Bookkeeping);
  reply.ok();
};

export const xidmprecord: Handler<Sweeper> = (client, args, sweeper) => {
  const { db, reply } = client;
  const id = readId(args.bytes(4));
  if (args.bytes(2).length === 0) throw NO_PRODUCER;
  if (args.bytes(3).length === 0) throw NO_IID;
  const stream = db.write(args.key(1), STREAM);
  if (!stream) throw NO_SUCH_KEY;
  if (!stream.find(id)) throw NO_ENTRY;
  const message = new Message(client, stream, args.bytes(2), args.bytes(3), sweeper);
  if (message.known?.compare(id) === 0) return reply.ok();
  if (message.known && !isReplayed(client)) throw IID_TAKEN;
  message.makeRoom();
  message.record(id);
  db.changed(args.key(1), Event.Bookkeeping);
  reply.ok();
};
