import { NOT_A_FLOAT, ReplyError } from '../../../base/errors';
import { parseInt64 } from '../../../base/numbers/int64';
import { parseLongDouble, ZERO } from '../../../base/numbers/long-double';
import { command, Flag } from '../../../engine/command';
import { addFloats, addIntegers } from '../../../engine/shared/arithmetic';
import { writeMembers } from '../../../engine/shared/members/lookup';
import { NOWHERE } from '../../../store/members/bucket';
import { HashEvent } from '../events';
import { HASH } from '../type';
import { reportPairs } from './report';

const FIELD_NOT_AN_INTEGER = new ReplyError('ERR hash value is not an integer');
const FIELD_NOT_A_FLOAT = new ReplyError('ERR hash value is not a float');
const NOT_FINITE = new ReplyError('ERR value is NaN or Infinity');

export const hincrby = command({
  syntax: 'HINCRBY key field increment',
  summary: 'Adds to the integer in a field, which keeps its deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run({ db, reply }, args) {
    const amount = args.int64(3);
    const hash = writeMembers(db, HASH, args, 2, 3) ?? db.create(args.key(1), HASH);
    const spot = hash.find(args.bytes(2));
    const current = spot === NOWHERE ? 0 : parseInt64(hash.valueAt(spot));
    if (current === undefined) throw FIELD_NOT_AN_INTEGER;
    const sum = addIntegers(current, amount);
    hash.update(spot, args.bytes(2), db.keyspace.storage.digits(sum));
    reportPairs(db, args, HashEvent.Hincrby);
    reply.integer(sum);
  },
});

export const hincrbyfloat = command({
  syntax: 'HINCRBYFLOAT key field increment',
  summary: 'Adds to the decimal number in a field, which keeps its deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run({ db, reply, effects }, args) {
    const [key, field] = [args.key(1), args.bytes(2)];
    const amount = parseLongDouble(args.bytes(3));
    if (!amount) throw NOT_A_FLOAT;
    if (amount === 'infinite') throw NOT_FINITE;
    const hash = writeMembers(db, HASH, args, 2, 3);
    const text = hash?.get(field);
    const current = text ? parseLongDouble(text) : ZERO;
    if (!current) throw FIELD_NOT_A_FLOAT;
    const sum = addFloats(db.keyspace.storage, current, amount);
    const target = hash ?? db.create(key, HASH);
    target.update(target.find(field), field, sum);
    reportPairs(db, args, HashEvent.Hincrbyfloat);
    effects.rewrite(db, 'HSETEX', key, 'KEEPTTL', 'FIELDS', 1, field, sum);
    reply.bulk(sum);
  },
});
