import type { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import { type MultiPop, readMultiPop } from '../../../engine/shared/multi-pop';
import { readTimeoutSeconds } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { Shown } from '../leaf/replying';
import type { SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';
import { type End, MAX, MIN, readEnd } from './ends';
import { removeRange } from './removal';

/** Removes members, of which there must be enough, and writes each with its score. */
function pop(client: Client, set: SortedSet, end: End, count: number, nested: boolean): void {
  const from = end.isHigh ? set.size - count : 0;
  set.replyWith(client.reply, from, from + count, end.isHigh, nested ? Shown.Pair : Shown.NameThenScore);
  removeRange(client, set, from, from + count, end.event);
}

function firstPresent(db: Database, keys: readonly Slice[]): SortedSet | undefined {
  for (const key of keys) {
    const set = db.write(key, SORTED_SET);
    if (set && set.size > 0) return set;
  }
  return undefined;
}

function waitForMembers(client: Client, args: Args, keys: readonly Slice[], until: number): void {
  if (client.mayBlock) client.blocking.waitForKeys(client, args, { keys, until, type: SORTED_SET });
  else client.reply.nilArray();
}

function popper(end: End): Declared {
  return command({
    syntax: `${end.command} key [count]`,
    summary: `Removes and returns the members with the ${end.adjective} scores.`,
    flags: Flag.Write | Flag.Fast,
    keys: 'RW access delete',
    run(client, args) {
      if (args.count > 3) throw SYNTAX_ERROR;
      const { db, reply } = client;
      const hasCount = args.count === 3;
      const wanted = hasCount ? args.nonNegative(2) : 1;
      const set = db.write(args.key(1), SORTED_SET);
      const count = Math.min(wanted, set?.size ?? 0);
      if (!set || count === 0) return reply.array(0);
      const nested = hasCount && reply.protocol === 3;
      reply.array(nested ? count : count * 2);
      pop(client, set, end, count, nested);
    },
  });
}

export const zpopmin = popper(MIN);
export const zpopmax = popper(MAX);

function blockingPopper(end: End): Declared {
  return command({
    syntax: `B${end.command} key [key ...] timeout`,
    summary: `Removes and returns the ${end.adjective} member of the first sorted set that has one, or waits for one.`,
    flags: Flag.Write | Flag.Blocking | Flag.Fast,
    keys: 'RW access delete',
    run(client, args) {
      const { db, reply, effects } = client;
      const until = readTimeoutSeconds(args, args.count - 1, db.keyspace.now);
      const keys = args.range(1, args.count - 1);
      const set = firstPresent(db, keys);
      if (!set) return waitForMembers(client, args, keys, until);
      reply.array(3);
      reply.bulk(set.entry.key);
      pop(client, set, end, 1, false);
      if (!set.hidesMembers) effects.rewrite(db, end.command, set.entry.key);
    },
  });
}

export const bzpopmin = blockingPopper(MIN);
export const bzpopmax = blockingPopper(MAX);

/** Returns whether any of the keys had members. */
function popFromFirst(client: Client, { keys, end, count: wanted }: MultiPop<End>): boolean {
  const { db, reply, effects } = client;
  const set = firstPresent(db, keys);
  if (!set) return false;
  const count = Math.min(wanted, set.size);
  reply.array(2);
  reply.bulk(set.entry.key);
  reply.array(count);
  pop(client, set, end, count, true);
  if (!set.hidesMembers) effects.rewrite(db, end.command, set.entry.key, count);
  return true;
}

export const zmpop = command({
  syntax: 'ZMPOP numkeys key [key ...] <MIN | MAX> [COUNT count]',
  summary: 'Removes and returns members from one end of the first sorted set that has any.',
  flags: Flag.Write,
  keys: 'RW access delete',
  run(client, args) {
    if (!popFromFirst(client, readMultiPop(args, 1, readEnd))) client.reply.nilArray();
  },
});

export const bzmpop = command({
  syntax: 'BZMPOP timeout numkeys key [key ...] <MIN | MAX> [COUNT count]',
  summary: 'Like ZMPOP, but waits for members.',
  flags: Flag.Write | Flag.Blocking,
  keys: 'RW access delete',
  run(client, args) {
    const request = readMultiPop(args, 2, readEnd);
    const until = readTimeoutSeconds(args, 1, client.db.keyspace.now);
    if (!popFromFirst(client, request)) waitForMembers(client, args, request.keys, until);
  },
});
