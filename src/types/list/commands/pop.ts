import { wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import { type MultiPop, readMultiPop } from '../../../engine/shared/multi-pop';
import { readTimeoutSeconds } from '../../../engine/shared/timeouts';
import { End, type List } from '../list';
import { LIST } from '../type';
import { POP_COMMANDS, POP_EVENTS, readEnd, waitForList } from './ends';

function popOne({ db, reply }: Client, list: List, end: End): void {
  reply.bulk(list.peek(end));
  list.pop(end);
  db.changed(list, POP_EVENTS[end]);
}

/** Returns how many elements there were to pop. */
function popMany({ db, reply }: Client, list: List, end: End, limit: number): number {
  const count = Math.min(limit, list.size) | 0;
  list.replyWith(reply, end, 0, count);
  if (count === 0) return 0;
  list.drop(end, count);
  db.changed(list, POP_EVENTS[end], count);
  return count;
}

function popper(end: End, summary: string): Declared {
  const name = POP_COMMANDS[end];
  return command({
    syntax: `${name} key [count]`,
    summary,
    flags: Flag.Write | Flag.Fast,
    keys: 'RW access delete',
    run(client, args) {
      if (args.count > 3) throw wrongArity(name.toLowerCase());
      const count = args.count === 3 ? args.nonNegative(2) : undefined;
      const list = client.db.write(args.key(1), LIST);
      if (!list) return count === undefined ? client.reply.nil() : client.reply.nilArray();
      if (count === undefined) popOne(client, list, end);
      else popMany(client, list, end, count);
    },
  });
}

export const lpop = popper(End.Head, 'Removes and returns elements from the head of a list.');
export const rpop = popper(End.Tail, 'Removes and returns elements from the tail of a list.');

function blockingPopper(end: End, summary: string): Declared {
  return command({
    syntax: `B${POP_COMMANDS[end]} key [key ...] timeout`,
    summary,
    flags: Flag.Write | Flag.Blocking | Flag.Quick,
    keys: 'RW access delete',
    run(client, args) {
      const { db, reply, effects } = client;
      const timeoutAt = args.count - 1;
      const until = readTimeoutSeconds(args, timeoutAt, db.keyspace.now);
      for (let i = 1; i < timeoutAt; i++) {
        const list = db.write(args.key(i), LIST);
        if (!list) continue;
        reply.array(2);
        reply.bulk(args.key(i));
        popOne(client, list, end);
        return effects.rewrite(db, POP_COMMANDS[end], args.key(i));
      }
      if (client.mayBlock) waitForList(client, args, args.range(1, timeoutAt), until);
      else reply.nilArray();
    },
  });
}

export const blpop = blockingPopper(
  End.Head,
  'Pops the head of the first list that exists, or waits for one.',
);
export const brpop = blockingPopper(
  End.Tail,
  'Pops the tail of the first list that exists, or waits for one.',
);

/** Returns false, with no reply written, if none of the lists exists. */
function popFromFirst(client: Client, { keys, end, count }: MultiPop<End>): boolean {
  const { db, reply, effects } = client;
  for (const key of keys) {
    const list = db.write(key, LIST);
    if (!list) continue;
    reply.array(2);
    reply.bulk(key);
    effects.rewrite(db, POP_COMMANDS[end], key, popMany(client, list, end, count));
    return true;
  }
  return false;
}

export const lmpop = command({
  syntax: 'LMPOP numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  summary: 'Pops elements from the first list that exists.',
  flags: Flag.Write,
  keys: 'RW access delete',
  run(client, args) {
    if (!popFromFirst(client, readMultiPop(args, 1, readEnd))) client.reply.nilArray();
  },
});

export const blmpop = command({
  syntax: 'BLMPOP timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  summary: 'Pops elements from the first list that exists, or waits for one.',
  flags: Flag.Write | Flag.Blocking,
  keys: 'RW access delete',
  run(client, args) {
    const request = readMultiPop(args, 2, readEnd);
    const until = readTimeoutSeconds(args, 1, client.db.keyspace.now);
    if (popFromFirst(client, request)) return;
    if (client.mayBlock) waitForList(client, args, request.keys, until);
    else client.reply.nilArray();
  },
});
