import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { writeMembers } from '../../../engine/shared/members/lookup';
import { COUNT_NOT_POSITIVE } from '../../../engine/shared/multi-pop';
import { readTimeoutSeconds } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import { SortedSetEvent } from '../events';
import type { SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';
import { NX_WITH_XX } from './adding';
import { Addition, AddOption, addOptionOf } from './addition';
import { type End, readEnd } from './ends';
import { byScore } from './intervals';
import { currentMember, type Member, propagateMembers } from './replay';

const BAD_MEMBER_COUNT = new ReplyError('ERR Number of members must be a positive integer');
const TOO_FEW_MEMBERS = new ReplyError('ERR The `num-members` parameter must match the number of arguments');

const KEYS = ['RW access delete', 'RW update'] as const;

/** Members go, with their scores and deadlines, from the first key to the second. */
class Move {
  private readonly members: Member[] = [];
  private target: SortedSet | undefined;

  /** The keys must differ. */
  constructor(
    private readonly client: Client,
    private readonly targetKey: Slice,
    private readonly source: SortedSet,
  ) {
    this.target = client.db.write(targetKey, SORTED_SET);
  }

  targetHas(name: Slice): boolean {
    return this.target?.findLive(name) ?? false;
  }

  /** Takes the source's current member. */
  take(): void {
    this.members.push(currentMember(this.source));
  }

  /** `remove` takes the members out of the source. It is called last, since only adding can run out of memory. */
  finish(event: KeyEvent, remove: () => void): void {
    const { client, source, targetKey, members } = this;
    const { db, reply, effects } = client;
    if (members.length === 0) return reply.nilArray();
    // The source's bytes change before the events. Those use all names or, for MAYFLY WHY, the last.
    const firstKept = db.wantsMembers ? 0 : members.length - 1;
    const names = members.map(({ name }, i) => (i < firstKept ? name : name.copy()));
    const addition = new Addition(db, targetKey, this.targetFor(db, names), AddOption.None, members.length);
    members.forEach(({ score, deadline }, i) => void addition.add(names[i], score, deadline));
    reply.array(members.length);
    for (const { name, score } of members) {
      reply.array(2);
      reply.bulk(name);
      reply.double(score);
    }
    effects.rewrite(db, 'ZREM', source.entry.key, names);
    propagateMembers(client, targetKey, members);
    remove();
    db.changed(source, event, members.length, names);
    addition.finish();
  }

  private targetFor(db: Database, names: readonly Slice[]): SortedSet | undefined {
    if (!this.target?.hidesMembers) return this.target;
    db.keyspace.expiry.checkMembers(db, this.targetKey, names, true);
    return db.write(this.targetKey, SORTED_SET);
  }
}

function isOntoItself(args: Args): boolean {
  return args.key(1).equals(args.key(2));
}

/** Reads the `[COUNT count]` that ends the command. */
function readCount(args: Args, index: number, otherwise: number): number {
  if (index === args.count) return otherwise;
  if (index + 2 !== args.count || !args.is(index, 'COUNT')) throw SYNTAX_ERROR;
  return args.integerBetween(index + 1, 1, INT64_MAX, COUNT_NOT_POSITIVE);
}

function moveRange(client: Client, args: Args, source: SortedSet, from: number, to: number, end?: End): void {
  const move = new Move(client, args.key(2), source);
  source.walk(from, to, end?.isHigh ?? false, () => move.take());
  move.finish(end?.event ?? SortedSetEvent.Zrem, () => source.deleteRange(from, to));
}

function moveFromEnd(client: Client, args: Args, source: SortedSet, end: End, wanted: number): void {
  const count = Math.min(wanted, source.size);
  const from = end.isHigh ? source.size - count : 0;
  moveRange(client, args, source, from, from + count, end);
}

function moveByScore(client: Client, args: Args): void {
  if (args.count < 6) throw SYNTAX_ERROR;
  const interval = byScore(args, 4, false);
  const count = readCount(args, 6, Infinity);
  const source = client.db.write(args.key(1), SORTED_SET);
  if (!source || isOntoItself(args)) return client.reply.nilArray();
  const to = interval.to(source);
  const from = interval.from(source);
  moveRange(client, args, source, from, Math.min(to, from + count));
}

export const zmove = command({
  syntax: 'ZMOVE source destination <MIN | MAX | BYSCORE score-min score-max> [COUNT count]',
  summary: 'Moves members from one end of a sorted set, or from between two scores, to another sorted set.',
  flags: Flag.Write | Flag.DenyOom,
  keys: KEYS,
  run(client, args) {
    if (args.is(3, 'BYSCORE')) return moveByScore(client, args);
    const end = readEnd(args, 3);
    const count = readCount(args, 4, 1);
    const source = client.db.write(args.key(1), SORTED_SET);
    if (!source || isOntoItself(args)) client.reply.nilArray();
    else moveFromEnd(client, args, source, end, count);
  },
});

export const bzmove = command({
  syntax: 'BZMOVE source destination <MIN | MAX> timeout [COUNT count]',
  summary: 'Like ZMOVE from one end, but waits for members.',
  flags: Flag.Write | Flag.DenyOom | Flag.Blocking,
  keys: KEYS,
  run(client, args) {
    const { db, reply } = client;
    const end = readEnd(args, 3);
    const until = readTimeoutSeconds(args, 4, db.keyspace.now);
    const count = readCount(args, 5, 1);
    const source = db.write(args.key(1), SORTED_SET);
    if (isOntoItself(args)) reply.nilArray();
    else if (source && source.size > 0) moveFromEnd(client, args, source, end, count);
    else if (!client.mayBlock) reply.nilArray();
    else client.blocking.waitForKeys(client, args, { keys: [args.key(1)], until, type: SORTED_SET });
  },
});

interface NamedMove {
  first: number;
  end: number;
  condition: AddOption;
}

/** The condition may come before or after the members. */
function readNamedMove(args: Args): NamedMove {
  const read: NamedMove = { first: 0, end: 0, condition: AddOption.None };
  for (let i = 3; i < args.count; i++) {
    const condition = addOptionOf(args.bytes(i)) & (AddOption.Nx | AddOption.Xx) & ~read.condition;
    if (condition !== AddOption.None) read.condition |= condition;
    else if (read.first === 0 && args.is(i, 'MEMBERS') && i + 1 < args.count) {
      read.first = i + 2;
      read.end = read.first + args.integerBetween(i + 1, 1, INT64_MAX, BAD_MEMBER_COUNT);
      if (read.end > args.count) throw TOO_FEW_MEMBERS;
      i = read.end - 1;
    } else throw SYNTAX_ERROR;
  }
  if (read.first === 0) throw SYNTAX_ERROR;
  if (read.condition === (AddOption.Nx | AddOption.Xx)) throw NX_WITH_XX;
  return read;
}

export const zmovemember = command({
  syntax: 'ZMOVEMEMBER source destination [NX | XX] MEMBERS num-members member [member ...]',
  summary: 'Moves the named members from one sorted set to another.',
  flags: Flag.Write | Flag.DenyOom,
  keys: KEYS,
  run(client, args) {
    const { first, end, condition } = readNamedMove(args);
    const source = writeMembers(client.db, SORTED_SET, args, first, end);
    if (!source || isOntoItself(args)) return client.reply.nilArray();
    const move = new Move(client, args.key(2), source);
    const taken = new Map<string, Slice>();
    for (const name of args.range(first, end)) {
      if (condition !== AddOption.None && move.targetHas(name) !== (condition === AddOption.Xx)) continue;
      if (!source.find(name) || taken.has(name.toString())) continue;
      taken.set(name.toString(), name);
      move.take();
    }
    move.finish(SortedSetEvent.Zrem, () => taken.forEach((name) => void source.delete(name)));
  },
});
