// HEXPIRE, HTTL, HPERSIST and their variants, for any kind of member.

import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import type { Client } from '../../client';
import { command, type Declared, Flag } from '../../command';
import { EX, EXAT, fromDeadline, meetsConditions, PX, PXAT, type TimeForm } from '../deadlines';
import { DeadlineChange } from './deadline-change';
import type { MemberKind, TimedMembers } from './kind';
import { writeMembers } from './lookup';
import type { ExpireArguments } from './syntax';

/** What these commands reply for each member. */
enum Outcome {
  NoMember = -2,
  NoDeadline = -1,
  ConditionNotMet = 0,
  Changed = 1,
  Deleted = 2,
}

/** The nine commands, by their names in lower case. */
export function deadlineCommands(kind: MemberKind): Record<string, Declared> {
  const members = `${kind.syntax.noun}s`;
  const commands = [
    setter(kind, 'EXPIRE', EX, `Makes ${members} expire after some seconds.`),
    setter(kind, 'PEXPIRE', PX, `Makes ${members} expire after some milliseconds.`),
    setter(kind, 'EXPIREAT', EXAT, `Makes ${members} expire at a Unix time in seconds.`),
    setter(kind, 'PEXPIREAT', PXAT, `Makes ${members} expire at a Unix time in milliseconds.`),
    getter(kind, 'TTL', EX, `Returns the seconds that ${members} have left.`),
    getter(kind, 'PTTL', PX, `Returns the milliseconds that ${members} have left.`),
    getter(kind, 'EXPIRETIME', EXAT, `Returns ${members}' deadlines in Unix seconds.`),
    getter(kind, 'PEXPIRETIME', PXAT, `Returns ${members}' deadlines in Unix milliseconds.`),
    remover(kind, `Removes ${members}' deadlines.`),
  ];
  return Object.fromEntries(commands.map((it) => [it.syntax.split(' ', 1)[0].toLowerCase(), it]));
}

function setter(kind: MemberKind, name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${kind.prefix}${name} key ${form.parameter} [NX | XX | GT | LT] ${kind.syntax.list}`,
    summary,
    flags: Flag.Write | Flag.Fast,
    run(client, args) {
      const collection = client.db.write(args.key(1), kind.type);
      changeDeadlines(client, args, kind, collection, kind.syntax.readExpire(args, form, client.db.keyspace));
    },
  });
}

function remover(kind: MemberKind, summary: string): Declared {
  return command({
    syntax: `${kind.prefix}PERSIST key ${kind.syntax.list}`,
    summary,
    flags: Flag.Write | Flag.Fast,
    run(client, args) {
      const collection = client.db.write(args.key(1), kind.type);
      const first = kind.syntax.readList(args);
      changeDeadlines(client, args, kind, collection, {
        first,
        end: args.count,
        deadline: NO_DEADLINE,
        condition: 0,
      });
    },
  });
}

/** The key's type is checked before the arguments, and its members' deadlines after, so it comes opened. */
function changeDeadlines(
  client: Client,
  args: Args,
  kind: MemberKind,
  opened: TimedMembers | undefined,
  { first, end, deadline, condition }: ExpireArguments,
): void {
  const { db, reply } = client;
  const collection = db.hasDue ? writeMembers(db, kind.type, args, first, end) : opened;
  const change = collection && new DeadlineChange(client, kind, collection, deadline);
  reply.array(end - first);
  for (let i = first; i < end; i++) {
    const current = collection?.deadlineOf(args.bytes(i));
    if (!change || current === undefined) reply.integer(Outcome.NoMember);
    else if (current === NO_DEADLINE && deadline === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
    else if (!meetsConditions(condition, current, deadline)) reply.integer(Outcome.ConditionNotMet);
    else {
      change.apply(args.bytes(i));
      reply.integer(change.deletes ? Outcome.Deleted : Outcome.Changed);
    }
  }
  change?.finish();
}

function getter(kind: MemberKind, name: string, form: TimeForm, summary: string): Declared {
  return command({
    syntax: `${kind.prefix}${name} key ${kind.syntax.list}`,
    summary,
    flags: Flag.ReadOnly | Flag.Fast,
    tips: form.isRelative ? ['nondeterministic_output'] : [],
    run({ db, reply }, args) {
      const collection = db.read(args.key(1), kind.type);
      const first = kind.syntax.readList(args);
      reply.array(args.count - first);
      for (let i = first; i < args.count; i++) {
        const deadline = collection?.deadlineOf(args.bytes(i));
        if (deadline === undefined) reply.integer(Outcome.NoMember);
        else if (deadline === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
        else reply.integer(fromDeadline(deadline, form, db.keyspace.now, 1));
      }
    },
  });
}
