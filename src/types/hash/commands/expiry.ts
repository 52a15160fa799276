import { ReplyError } from '../../../base/errors';
import { command, type Declared, Flag } from '../../../engine/command';
import {
  conditionAt,
  EX,
  EXAT,
  fromDeadline,
  meetsConditions,
  PX,
  PXAT,
  type TimeForm,
} from '../../../engine/shared/deadlines';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { HASH } from '../type';
import { DeadlineChange } from './field-lifetime';
import { FIELD_LIST, readFieldDeadline, readFieldList } from './field-list';
import { writeHash } from './lookup';

const BAD_COUNT = new ReplyError('ERR Parameter `numFields` should be greater than 0');

/** What these commands reply for each field. */
enum Outcome {
  NoField = -2,
  NoDeadline = -1,
  ConditionNotMet = 0,
  Changed = 1,
  Deleted = 2,
}

function setter(name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${name} key ${form.parameter} [NX | XX | GT | LT] ${FIELD_LIST}`,
    summary,
    flags: Flag.Write | Flag.Fast,
    run(client, args) {
      const { db, reply } = client;
      let hash = db.write(args.key(1), HASH);
      const deadline = readFieldDeadline(args, 2, form, db.keyspace.now);
      const condition = conditionAt(args, 3);
      const first = readFieldList(args, condition ? 4 : 3, BAD_COUNT);
      if (db.hasDue) hash = writeHash(db, args, first);

      const change = hash && new DeadlineChange(client, hash, deadline);
      reply.array(args.count - first);
      for (let i = first; i < args.count; i++) {
        const current = hash?.deadlineOf(args.bytes(i));
        if (!change || current === undefined) reply.integer(Outcome.NoField);
        else if (!meetsConditions(condition, current, deadline)) reply.integer(Outcome.ConditionNotMet);
        else {
          change.apply(args.bytes(i));
          reply.integer(change.deletes ? Outcome.Deleted : Outcome.Changed);
        }
      }
      change?.finish();
    },
  });
}

export const hexpire = setter('HEXPIRE', EX, 'Makes fields expire after some seconds.');
export const hpexpire = setter('HPEXPIRE', PX, 'Makes fields expire after some milliseconds.');
export const hexpireat = setter('HEXPIREAT', EXAT, 'Makes fields expire at a Unix time in seconds.');
export const hpexpireat = setter('HPEXPIREAT', PXAT, 'Makes fields expire at a Unix time in milliseconds.');

function getter(name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${name} key ${FIELD_LIST}`,
    summary,
    flags: Flag.ReadOnly | Flag.Fast,
    tips: form.isRelative ? ['nondeterministic_output'] : [],
    run({ db, reply }, args) {
      const hash = db.read(args.key(1), HASH);
      const first = readFieldList(args, 2);
      reply.array(args.count - first);
      for (let i = first; i < args.count; i++) {
        const deadline = hash?.deadlineOf(args.bytes(i));
        if (deadline === undefined) reply.integer(Outcome.NoField);
        else if (deadline === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
        else reply.integer(fromDeadline(deadline, form, db.keyspace.now, 1));
      }
    },
  });
}

export const httl = getter('HTTL', EX, 'Returns the seconds that fields have left.');
export const hpttl = getter('HPTTL', PX, 'Returns the milliseconds that fields have left.');
export const hexpiretime = getter('HEXPIRETIME', EXAT, "Returns fields' deadlines in Unix seconds.");
export const hpexpiretime = getter('HPEXPIRETIME', PXAT, "Returns fields' deadlines in Unix milliseconds.");

export const hpersist = command({
  syntax: `HPERSIST key ${FIELD_LIST}`,
  summary: "Removes fields' deadlines.",
  flags: Flag.Write | Flag.Fast,
  run(client, args) {
    const { db, reply } = client;
    // The type is checked before the arguments, and the fields' deadlines after.
    let hash = db.write(args.key(1), HASH);
    const first = readFieldList(args, 2);
    if (db.hasDue) hash = writeHash(db, args, first);

    const change = hash && new DeadlineChange(client, hash, NO_DEADLINE);
    reply.array(args.count - first);
    for (let i = first; i < args.count; i++) {
      const current = hash?.deadlineOf(args.bytes(i));
      if (!change || current === undefined) reply.integer(Outcome.NoField);
      else if (current === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
      else {
        change.apply(args.bytes(i));
        reply.integer(Outcome.Changed);
      }
    }
    change?.finish();
  },
});
