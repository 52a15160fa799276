import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import { readTimeoutSeconds } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { End, type List } from '../list';
import { LIST } from '../type';
import { BLOCKING_MOVE, END_WORDS, MOVE, POP_EVENTS, PUSH_EVENTS, readEnd, waitForList } from './ends';

const ENDS = 'source destination <LEFT | RIGHT> <LEFT | RIGHT>';
const HOW_MANY = '[<COUNT count | EXACTLY exactly> <OBO | BULK>]';
const BAD_COUNT = new ReplyError('ERR count should be greater than 0');

class Move {
  readonly from: End;
  readonly to: End;
  /** It moves nothing from a list of fewer than `min`. */
  readonly min: number = 1;
  readonly max: number = 1;
  /** The elements keep their order, and are not taken one by one. */
  readonly isBulk: boolean = true;

  constructor(args: Args, howManyAt: number) {
    this.from = readEnd(args, 3);
    this.to = readEnd(args, 4);
    if (args.count === howManyAt) return;
    const isExact = args.is(howManyAt, 'EXACTLY');
    if (args.count !== howManyAt + 3 || !(isExact || args.is(howManyAt, 'COUNT'))) throw SYNTAX_ERROR;
    this.max = args.integerBetween(howManyAt + 1, 1, INT64_MAX, BAD_COUNT);
    this.min = isExact ? this.max : 1;
    this.isBulk = args.is(howManyAt + 2, 'BULK');
    if (!this.isBulk && !args.is(howManyAt + 2, 'OBO')) throw SYNTAX_ERROR;
  }

  get reverses(): boolean {
    return !this.isBulk && this.from === this.to;
  }
}

/** Where so many elements at an end begin. */
function startOf(list: List, end: End, count: number): number {
  return end === End.Head ? 0 : list.size - count;
}

/** Between two lists. If memory runs out, both are as they were. */
function copy(source: List, from: End, destination: List, to: End, count: number, reverses: boolean): void {
  const { size } = destination;
  const push = (element: Slice): void => destination.push(to, element);
  try {
    if ((to === End.Head) === reverses) source.forEach(push, startOf(source, from, count), count);
    else source.forEachBackward(push, startOf(source, from, count), count);
  } catch (error) {
    destination.drop(to, destination.size - size);
    throw error;
  }
}

/** By way of a list with no key. It adds before it removes, which is the part that can fail. */
function moveWithin({ table }: Database, list: List, { from, to, reverses }: Move, count: number): void {
  if (from === to && !reverses) return;
  const aside = LIST.open(table.allocateEmpty(list.entry.key, 0, LIST));
  try {
    copy(list, from, aside, End.Tail, count, false);
    copy(aside, End.Head, list, to, count, reverses);
  } finally {
    table.remove(aside.entry);
  }
  if (from === to) list.remove(from === End.Head ? count : list.size - 2 * count, count);
  else list.drop(from, count);
}

/** Returns how many elements it moved. If none, it has written no reply. */
function moveMany({ db, reply }: Client, args: Args, move: Move): number {
  const { from, to } = move;
  const source = db.write(args.key(1), LIST);
  if (!source || source.size < move.min) return 0;
  const count = Math.min(move.max, source.size) | 0;
  const destination = args.key(1).equals(args.key(2)) ? source : db.writeOrCreate(args.key(2), LIST);
  if (destination === source) {
    moveWithin(db, source, move, count);
  } else {
    try {
      copy(source, from, destination, to, count, move.reverses);
    } catch (error) {
      throw abandon(db, destination, error);
    }
    source.drop(from, count);
  }
  destination.replyWith(reply, End.Head, startOf(destination, to, count), count);
  db.changed(args.key(2), PUSH_EVENTS[to], 0);
  db.changed(source, POP_EVENTS[from], count);
  return count;
}

export const lmovem = command({
  ...MOVE,
  syntax: `LMOVEM ${ENDS} ${HOW_MANY}`,
  summary: 'Moves several elements from an end of one list to an end of another.',
  run(client, args) {
    if (moveMany(client, args, new Move(args, 5)) === 0) client.reply.nilArray();
  },
});

export const blmovem = command({
  ...BLOCKING_MOVE,
  syntax: `BLMOVEM ${ENDS} timeout ${HOW_MANY}`,
  summary: 'Moves several elements between lists, waiting for enough if need be.',
  run(client, args) {
    const { db, reply, effects } = client;
    const move = new Move(args, 6);
    const until = readTimeoutSeconds(args, 5, db.keyspace.now);
    const count = moveMany(client, args, move);
    if (count === 0)
      return client.mayBlock ? waitForList(client, args, [args.key(1)], until) : reply.nilArray();
    const ends = [END_WORDS[move.from], END_WORDS[move.to]];
    effects.rewrite(db, 'LMOVEM', args.range(1, 3), ...ends, 'EXACTLY', count, move.isBulk ? 'BULK' : 'OBO');
  },
});
