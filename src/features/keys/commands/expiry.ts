import { ReplyError } from '../../../base/errors';
import { command, type Declared, Flag } from '../../../engine/command';
import {
  Condition,
  conditionAt,
  EX,
  EXAT,
  fromDeadline,
  meetsConditions,
  PX,
  PXAT,
  type TimeForm,
  toDeadline,
} from '../../../engine/shared/deadlines';
import { expireAt, removeDeadline } from '../../../engine/shared/key-lifetime';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';

const NX_WITH_OTHERS = new ReplyError('ERR NX and XX, GT or LT options at the same time are not compatible');
const GT_WITH_LT = new ReplyError('ERR GT and LT options at the same time are not compatible');
const HALF_A_SECOND_MS = 500;

function readConditions(args: Args): number {
  let conditions = 0;
  for (let i = 3; i < args.count; i++) {
    const condition = conditionAt(args, i);
    if (!condition) throw new ReplyError(`ERR Unsupported option ${args.text(i)}`);
    conditions |= condition;
  }
  if (conditions & Condition.NX && conditions !== Condition.NX) throw NX_WITH_OTHERS;
  if (conditions & Condition.GT && conditions & Condition.LT) throw GT_WITH_LT;
  return conditions;
}

function setter(name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${name} key ${form.parameter} [NX | XX | GT | LT]`,
    summary,
    flags: Flag.Write | Flag.Fast,
    run(client, args) {
      const { db, reply } = client;
      const conditions = readConditions(args);
      const deadline = toDeadline(args.int64(2), form, db.keyspace.now, args);
      const entry = db.writeAny(args.key(1));
      if (!entry || (conditions !== 0 && !meetsConditions(conditions, db.deadlineOf(entry), deadline))) {
        return reply.integer(0);
      }
      expireAt(client, entry, deadline);
      reply.integer(1);
    },
  });
}

export const expire = setter('EXPIRE', EX, 'Makes a key expire after some seconds.');
export const pexpire = setter('PEXPIRE', PX, 'Makes a key expire after some milliseconds.');
export const expireat = setter('EXPIREAT', EXAT, 'Makes a key expire at a Unix time in seconds.');
export const pexpireat = setter('PEXPIREAT', PXAT, 'Makes a key expire at a Unix time in milliseconds.');

function getter(name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${name} key`,
    summary,
    flags: Flag.ReadOnly | Flag.Fast,
    tips: form.isRelative ? ['nondeterministic_output'] : [],
    run({ db, reply }, args) {
      const entry = db.inspect(args.key(1));
      if (!entry) return reply.integer(-2);
      const deadline = db.deadlineOf(entry);
      reply.integer(
        deadline === NO_DEADLINE ? -1 : fromDeadline(deadline, form, db.keyspace.now, HALF_A_SECOND_MS),
      );
    },
  });
}

export const ttl = getter('TTL', EX, 'Returns the seconds that a key has left.');
export const pttl = getter('PTTL', PX, 'Returns the milliseconds that a key has left.');
export const expiretime = getter('EXPIRETIME', EXAT, "Returns a key's deadline in Unix seconds.");
export const pexpiretime = getter('PEXPIRETIME', PXAT, "Returns a key's deadline in Unix milliseconds.");

export const persist = command({
  syntax: 'PERSIST key',
  summary: "Removes a key's deadline.",
  flags: Flag.Write | Flag.Fast,
  run(client, args) {
    const entry = client.db.writeAny(args.key(1));
    client.reply.flag(entry !== undefined && removeDeadline(client, entry));
  },
});
