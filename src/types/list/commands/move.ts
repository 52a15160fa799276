import type { Client } from '../../../engine/client';
import { command } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import { readTimeoutSeconds } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';
import { End } from '../list';
import { LIST } from '../type';
import {
  BLOCKING_MOVE,
  createList,
  END_WORDS,
  MOVE,
  POP_EVENTS,
  PUSH_EVENTS,
  readEnd,
  waitForList,
} from './ends';

/** Returns false, with no reply written, if the source does not exist. */
function move({ db, reply }: Client, args: Args, from: End, to: End): boolean {
  const sourceKey = args.key(1);
  const destinationKey = args.key(2);
  const source = db.write(sourceKey, LIST);
  if (!source) return false;
  const element = source.peek(from);
  reply.bulk(element);
  if (sourceKey.equals(destinationKey)) {
    source.rotate(from, to);
  } else {
    const destination = db.write(destinationKey, LIST) ?? createList(db, destinationKey, element.length);
    try {
      destination.push(to, source.peek(from));
      source.pop(from);
    } catch (error) {
      throw abandon(db, destination, error);
    }
  }
  db.changed(destinationKey, PUSH_EVENTS[to], 0);
  db.changed(source, POP_EVENTS[from]);
  return true;
}

/** Returns whether it moved an element. The timeout is the last word. */
function moveOrWait(client: Client, args: Args, from: End, to: End): boolean {
  const until = readTimeoutSeconds(args, args.count - 1, client.db.keyspace.now);
  if (move(client, args, from, to)) return true;
  if (client.mayBlock) waitForList(client, args, [args.key(1)], until);
  else client.reply.nil();
  return false;
}

export const lmove = command({
  ...MOVE,
  syntax: 'LMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT>',
  summary: 'Moves an element from an end of one list to an end of another.',
  run(client, args) {
    if (!move(client, args, readEnd(args, 3), readEnd(args, 4))) client.reply.nil();
  },
});

export const rpoplpush = command({
  ...MOVE,
  syntax: 'RPOPLPUSH source destination',
  summary: 'An old form of LMOVE, from the tail to the head.',
  run(client, args) {
    if (!move(client, args, End.Tail, End.Head)) client.reply.nil();
  },
});

export const blmove = command({
  ...BLOCKING_MOVE,
  syntax: 'BLMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout',
  summary: 'Moves an element between lists, waiting for one if need be.',
  run(client, args) {
    const from = readEnd(args, 3);
    const to = readEnd(args, 4);
    if (!moveOrWait(client, args, from, to)) return;
    client.effects.rewrite(client.db, 'LMOVE', args.key(1), args.key(2), END_WORDS[from], END_WORDS[to]);
  },
});

export const brpoplpush = command({
  ...BLOCKING_MOVE,
  syntax: 'BRPOPLPUSH source destination timeout',
  summary: 'An old form of BLMOVE, from the tail to the head.',
  run(client, args) {
    if (!moveOrWait(client, args, End.Tail, End.Head)) return;
    client.effects.rewrite(client.db, 'RPOPLPUSH', args.key(1), args.key(2));
  },
});
